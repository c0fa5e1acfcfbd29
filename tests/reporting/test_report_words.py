"""The report's phrases, and its choice of what to say of a chart."""

import pytest

from sqlgain.io.columns import Attribute
from sqlgain.markup import percent
from sqlgain.markup.phrases import range_text
from sqlgain.rates.conditions import Condition
from sqlgain.reporting.charts import Band, sharpest_contrast
from sqlgain.reporting.subject import Subject
from sqlgain.reporting.words import clause, for_readers

AGE = Attribute("age", "integer", "integer", 0, "numeric", declared=False)


@pytest.mark.parametrize(
    ("above", "up_to", "type_", "text"),
    [
        ("2.5", "7.5", "integer", "3 to 7"),
        ("-1.5", "-0.5", "integer", "-1"),
        ("9007199254740993", None, "bigint", "over 9,007,199,254,740,993"),
        ("238204.81", "389812.78", "double", "over 238,205, up to 389,813"),
        (None, "2024-01-31 10:20:30.123456", "timestamp", "up to 2024-01-31 10:20:30"),
        ("2024-01-31 10:20:00+00", None, "timestamptz", "after 2024-01-31 10:20 UTC"),
        (None, "0.123456789", "double", "up to 0.123457"),
        ("1.00000001", "1.00000002", "double", "over 1.00000001, up to 1.00000002"),
        ("2024-01-31", None, "date", "after 2024-01-31"),
        (None, None, "double", "known"),
    ],
)
def test_ranges_in_words(above, up_to, type_, text):
    assert range_text(above, up_to, type_) == text


def test_a_share_is_not_rounded_to_none_or_all():
    shares = (0, 0.0002, 0.5, 0.9997, 1)
    assert list(map(percent, shares)) == ["0%", "<0.1%", "50%", ">99.9%", "100%"]


@pytest.mark.parametrize(
    ("rates", "phrase", "level", "elsewhere"),
    [
        ((0.1, 0.4, 0.6, 0.1), "over 20", 0.5, 0.1),
        ((0.1, 0.5, 0.1, 0.1), "21 to 40", 0.5, 0.1),
        ((0.5, 0.1, 0.1, 0.7), "up to 20, or missing", 0.6, 0.1),
        ((0.1, 0.2, 0.3, 0.9), "missing", 0.9, 0.2),
    ],
)
def test_a_sentence_names_the_bands_that_are_high(rates, phrase, level, elsewhere):
    subject = Subject("yes", "yes", sum(rates) / 4)
    conditions = [
        Condition(AGE, up_to="20"),
        Condition(AGE, above="20", up_to="40"),
        Condition(AGE, above="40"),
        Condition(AGE, values=(), or_missing=True),
    ]
    found = sharpest_contrast(
        [Band(one, 100, {subject: rate}) for one, rate in zip(conditions, rates, strict=True)]
    )
    assert found.clause == ("age", phrase)
    assert (found.level, found.elsewhere) == pytest.approx((level, elsewhere))


def test_numbers_and_weekdays_are_listed_in_their_order():
    weekday = Attribute("day", "date", "integer", 0, "nominal", declared=False, part="weekday")
    assert clause(Condition(AGE, values=("10", "9", "11")))[1] == "9, 10 or 11"
    assert clause(Condition(weekday, values=("7", "1")))[1] == "Mon or Sun"


def test_notes_lose_their_advice_on_options():
    notice = 'Merged spellings in "plan". To keep them apart, use nominal (--nominal).'
    assert for_readers([notice]) == ['Merged spellings in "plan".']
