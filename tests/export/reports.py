"""Reads a report as a browser would."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.pieces, self.figures = set(), [], [], []
        self.sections, self._section, self._tag = {"": ""}, "", ""
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(self.pieces)

    def handle_starttag(self, tag, attributes):
        self._tag = tag
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "img":
            root = ElementTree.fromstring(base64.b64decode(dict(attributes)["src"].split(",")[1]))
            self.figures.append([e.text for e in root.iter("{http://www.w3.org/2000/svg}text")])

    def handle_data(self, data):
        if not data.strip() or self._tag == "style":
            return
        self.pieces.append(data)
        if self._tag == "h2":
            self._section = data
        self.sections[self._section] = f"{self.sections.get(self._section, '')} {data}"
