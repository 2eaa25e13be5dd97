"""What the tests and the benchmark of `swpm find` share."""

import csv
import json
import re

import pytest

from support.user import BUILD, write_skill

needs_vectors = pytest.mark.skipif(not (BUILD / "share/swpm/word-vectors").exists(), reason="needs the word vectors")


class ToolE:
    """ToolE's 199 tools as a project's skills. Names are only folded, so `WeatherTool` is `weathertool`."""

    def __init__(self, shared_data, user):
        self.user = user
        for tool, description in json.loads((shared_data / "toole/tools.json").read_text()).items():
            write_skill(user.project / "skills" / self.name(tool), description=description)
        with open(shared_data / "toole/queries.csv", newline="") as file:
            self.queries = list(csv.DictReader(file))

    @staticmethod
    def name(tool):
        return re.sub(r"[^a-z0-9]+", "-", tool.lower())

    def rank(self, row):
        names = [skill["name"] for skill in self.user.swpm("find", "--json", "--", row["query"]).json]
        return names.index(self.name(row["tool"])) + 1 if self.name(row["tool"]) in names else float("inf")

    def ask(self, every=1):
        """Each query's tool, and its place among the first five or infinity."""
        return [(row["tool"], self.rank(row)) for row in self.queries[::every]]
