"""Reading HTML in tests, and a table of odd names and values to put in it."""

import json
import re
from html.parser import HTMLParser

import pyarrow as pa

import sqlgain

ODD_NAMES = ["unit price", "order", 'a"b', "a.b", "count", "성별", "<i>x</i>"]
ODD_VALUES = [
    *("it's, fine", "", "NULL", "{{ x }}", ":p", "50%", "a\\b", "</script>", "=1+1"),
    *("<img src=x.png>", "two\r\nlines"),
]


def odd_table():
    """Every column has the odd values, and the target depends on the last two."""
    rows, size = range(1210), len(ODD_VALUES)
    columns = {
        name: [ODD_VALUES[hash((row, n)) % size] for row in rows]
        for n, name in enumerate(ODD_NAMES)
    }
    first, second = (map(ODD_VALUES.index, columns[name]) for name in ODD_NAMES[-2:])
    target = [
        "</script>" if a % 2 and b % 3 else "{{ x }}" for a, b in zip(first, second, strict=True)
    ]
    return pa.table({**columns, "<b>y": target})


class Page(HTMLParser):
    """`tags` are (name, attributes), and `rows` the cells' text in each table row."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.rows, self._pieces, self._hidden, self._in_cell = [], [], [], 0, False
        self.html = html
        self.feed(html)
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._hidden += tag in ("style", "script", "svg")
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._hidden -= tag in ("style", "script", "svg")
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        if not self._hidden:
            self._pieces.append(data)
            if self._in_cell:
                self.rows[-1][-1] += data

    def count(self, tag):
        return sum(name == tag for name, _ in self.tags)

    def values(self, attribute):
        return [found[attribute] for _, found in self.tags if attribute in found]

    def section(self, name):
        return Page(re.search(f'<section id="{name}">.*?</section>', self.html, re.DOTALL)[0])

    def groups(self):
        """The SQL of each segment and leaf, and the number of rows that the page gives it."""
        stated = re.findall(r"([\d,]+) rows? \([<>\d]", self.text)
        rows = [int(number.replace(",", "")) for number in stated]
        return list(zip(map(json.loads, self.values("data-sql")), rows, strict=True))


def report_on(columns, rows, **options):
    """The report on `y`, one of some `columns` of the row's number `i`. `draw(a)` is uniform."""
    drawn = re.sub(r"draw\((\w+)\)", r"(md5_number_lower(i || '-\1') % 10000 / 10000)", columns)
    source = sqlgain.query(f"select {drawn} from range({rows}) as t(i)")
    return Page(sqlgain.report(source, "y", **options).html)
