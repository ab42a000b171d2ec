"""Staff's hours as a part of a reply."""

from dataclasses import dataclass

from babel.dates import get_day_names

from huoji.agents.responses.parts import Listed, Locale
from huoji.shop.options import WEEKDAYS
from huoji.shop.tickets.hours import StaffHours


@dataclass(frozen=True)
class Hours:
    hours: StaffHours

    def words(self, locale: Locale) -> str:
        options, names = self.hours.options, get_day_names("abbreviated", locale=locale.language)
        workdays = [names[number] for number, day in enumerate(WEEKDAYS) if day in options.workdays]
        days = Listed(workdays) if len(workdays) < len(WEEKDAYS) else locale.text("hours.every_day")
        usual = locale.text("hours.usual", days=days, hours=Listed(options.hours))
        opening = self.hours.next_opening()
        return usual + (locale.text("hours.away", moment=opening) if opening else locale.text("hours.in"))
