"""The console's pages, one module a subject."""

from huoji.console.pages import (
    assistant,
    entry,
    importing,
    inbox,
    knowledge,
    orders,
    overview,
    questions,
    refunds,
    settings,
    team,
    tickets,
)

ROUTES = (
    *inbox.routes,
    *tickets.routes,
    *refunds.routes,
    *orders.routes,
    *importing.routes,
    *knowledge.routes,
    *questions.routes,
    *assistant.routes,
    *overview.routes,
    *settings.routes,
    *team.routes,
    *entry.routes,  # last, as it has the page for every other address
)
