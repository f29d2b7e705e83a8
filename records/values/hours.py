"""A round's weekdays and times of day, as they are stored and written."""

from records.values import locales

DAY = 24 * 60  # In minutes.
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
DAILY = "0123456"


def window(opens: int, closes: int) -> tuple[int, int]:
    """From two times of day, in minutes. 23:59 means the day's end, and an earlier closing the next day."""
    closes = DAY if closes == DAY - 1 else closes
    return opens, closes if closes > opens else closes + DAY


def clock(minutes: int) -> str:
    hour, minute = divmod(DAY - 1 if minutes == DAY else minutes % DAY, 60)
    return f"{hour:02}:{minute:02}"


def weekdays_written(weekdays: str) -> str:
    """For a file."""
    return "daily" if weekdays == DAILY else " ".join(WEEKDAYS[int(digit)] for digit in weekdays)


def weekday_names() -> list[str]:
    """In the reader's language, from Monday."""
    names = locales.current().days["format"]["abbreviated"]
    return [names[number] for number in range(7)]
