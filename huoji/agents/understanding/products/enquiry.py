"""All that one message asks about goods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from huoji.agents.understanding.products.amounts import Budget
from huoji.agents.understanding.products.parse import Subject, Unsold
from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import TOPIC
from huoji.agents.understanding.products.variants import Selection
from huoji.shop.products.sizes.measurements import Measurements


@dataclass(frozen=True)
class Enquiry:
    text: Text
    asks: frozenset[str]
    """Names from vocabulary/asks.toml, and `fact` for any other question about a product."""
    subjects: Sequence[Subject] = ()
    about: str = ""
    """The words that nothing else explains: the fact that is asked for, or what the goods are wanted for."""
    unsold: Unsold | None = None
    budget: Budget | None = None
    quantities: Mapping[range, int] = field(default_factory=dict)
    measurements: Measurements = field(default_factory=dict)
    stated: frozenset[str] = frozenset()
    """The asks whose words it has. The others are implied."""

    @property
    def is_named(self) -> bool:
        return any(subject.span for subject in self.subjects)

    @property
    def selections(self) -> list[Selection]:
        return [selection for subject in self.subjects for selection in subject.selections]

    @property
    def gives_options(self) -> bool:
        return any(each.said or each.lacking for each in self.selections)

    @property
    def is_only_a_name(self) -> bool:
        says_more = self.stated - {"which"} or self.about or self.gives_options or self.measurements
        return self.is_named and len(self.selections) == 1 and not says_more

    @property
    def topics(self) -> set[str]:
        return {term.key for term in scan(self.about).ideas if term.key[0] == TOPIC}

    def quantities_of(self, subject: Subject) -> list[int]:
        return [count for span, count in self.quantities.items() if span.start in subject.reach]
