"""Every flow. A new one is a file in this folder and a line here."""

from huoji.agents.dependencies import Dependencies
from huoji.agents.dialogue.flow import Flows
from huoji.agents.flows import requests
from huoji.agents.flows.change_address import ChangeAddress
from huoji.agents.flows.complaint import Complaint
from huoji.agents.flows.exchange import Exchange
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.flows.handoff import BackToBot, Handoff
from huoji.agents.flows.model_answer import ModelAnswer
from huoji.agents.flows.order_status import ListOrders, OrderStatus
from huoji.agents.flows.products.wiring import product_flows
from huoji.agents.flows.question import Feedback, Question
from huoji.agents.flows.refund import Refund
from huoji.agents.flows.refund_status import RefundStatus
from huoji.agents.flows.request_status import RequestStatus
from huoji.agents.flows.returns import ReturnAddress, ReturnSent
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.flows.small_talk import Chat
from huoji.agents.flows.triage import Triage
from huoji.agents.flows.withdraw import Withdraw


def build_flows(dependencies: Dependencies, filer: TicketFiler, triage: Triage) -> Flows:
    shop = dependencies.shop
    order = OwnOrder(shop.identity, shop.tickets, filer)
    question = Question(dependencies.knowledge, shop.tickets)
    return Flows(
        [
            question,
            *product_flows(shop, dependencies.knowledge, question, filer),
            ModelAnswer(dependencies.knowledge),
            Feedback(),
            Chat(dependencies.persona),
            Handoff(shop.tickets, filer),
            BackToBot(shop.tickets),
            OrderStatus(order, shop.parcels),
            ListOrders(),
            Refund(order, shop.refunds),
            RefundStatus(order),
            ReturnAddress(shop.refunds),
            ReturnSent(order, shop.refunds, shop.exchanges, filer),
            ChangeAddress(order, filer),
            requests.Hurry(order, filer),
            requests.NotReceived(order, filer),
            requests.Reship(order, filer),
            Exchange(order, filer, shop.exchanges, shop.products),
            requests.Invoice(order, filer),
            requests.PriceProtection(order, filer),
            requests.ChangeOrder(order, filer),
            Complaint(order, filer, triage, shop.refunds),
            RequestStatus(shop.tickets, shop.refunds),
            Withdraw(filer),
        ]
    )
