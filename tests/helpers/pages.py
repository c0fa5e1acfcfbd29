"""Reading HTML in tests, and a table of odd names and values to put in it."""

from html.parser import HTMLParser

import pyarrow as pa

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
