"""The console's pages, one module a subject."""

from huoji.console.pages import (
    assistant,
    corrections,
    faq,
    importing,
    inbox,
    knowledge,
    login,
    notices,
    orders,
    overview,
    product_import,
    products,
    questions,
    refunds,
    settings,
    standard_questions,
    team,
    tickets,
)

ROUTES = (
    *inbox.routes,
    *tickets.routes,
    *refunds.routes,
    *orders.routes,
    *importing.routes,
    *product_import.routes,
    *products.routes,
    *knowledge.routes,
    *faq.routes,
    *notices.routes,
    *corrections.routes,
    *questions.routes,
    *standard_questions.routes,
    *assistant.routes,
    *overview.routes,
    *settings.routes,
    *team.routes,
    *login.routes,  # last, as it has the page for every other address
)
