"""Scores a name against the listed names that share words with it.

A score is 1 for the same words in any order. It falls with misspellings, faster for each further one, and with the
share of either name that has no partner in the other.
"""

from collections import defaultdict

from . import words
from .index import Index

SAME_SOUND_SLIPS = 1.0  # Another romanisation of a word counts as this many slips, however many letters differ.
MIN_SOUND_LETTERS = 5
MIN_TWO_SLIP_LETTERS = 7
# Words whose rarities add up to this single out a party, so a name that holds only them is a shortened form of it.
IDENTIFYING_RARITY = 1.32
SHORTENED_DISCOUNT = 0.25
FILLER = frozenset(
    "al el bin ibn ben de del la le van von the of and y mr mrs ms dr jr sr "
    "co company corp corporation inc ltd ltda limited llc llp plc lp sa sas sl srl cv ag gmbh bv nv jsc ojsc pjsc "
    "ooo oao zao pao fze fzco pte pvt".split()
)
FILLER_WEIGHT = 0.1

Pair = tuple[str, str, float]  # A word that was asked, its listed partner, and the slips between them.


def _spelling_score(slips: float, letters: int) -> float:
    return max(0.0, 1 - slips * slips / (2 * letters))


def _rejoin(parts: list[str], other: list[str]) -> list[str]:
    """Joins neighbours that the other name writes as one word: Abdul Rahman and Abdulrahman."""
    joined: list[str] = []
    for word in parts:
        if joined and joined[-1] + word in other and joined[-1] + word not in parts:
            joined[-1] += word
        else:
            joined.append(word)
    return joined


class Query:
    def __init__(self, index: Index, asked: list[str]) -> None:
        self.index = index
        self.asked = asked
        self.near = {word: self._near_words(word) for word in asked}

    def _near_words(self, word: str) -> dict[str, float]:
        near: dict[str, float] = {}
        if len(word) >= MIN_SOUND_LETTERS:
            near = dict.fromkeys(self.index.by_sound.get(words.sound(word), "").split(), SAME_SOUND_SLIPS)
        near |= dict.fromkeys(self.index.by_word.keys() & words.slips(word), 1.0)
        return near | {word: 0.0}

    def _weight(self, word: str) -> float:
        return FILLER_WEIGHT if word in FILLER or len(word) == 1 else self.index.rarity(word)

    def _names_with(self, spellings: list[str]) -> set[str]:
        return {name for word in spellings for name in self.index.by_word.get(word, "").split()}

    def _candidates(self) -> list[int]:
        """The names that hold the greater part of the query, or words enough to single out a party."""
        shared: dict[str, float] = defaultdict(float)
        for word, near in self.near.items():
            joined = [a + b for a, b in zip(self.asked, self.asked[1:], strict=False) if word in (a, b)]
            weight = self._weight(word)
            for name in self._names_with([*near, *joined]):
                shared[name] += weight
        enough = min(0.3 * sum(map(self._weight, self.near)), IDENTIFYING_RARITY / 2)
        return [int(name) for name, weight in shared.items() if weight >= enough]

    def _slips(self, asked: str, listed: str) -> float | None:
        known = 0.0 if asked == listed else self.near.get(asked, {}).get(listed)
        if known is None and min(len(asked), len(listed)) >= MIN_TWO_SLIP_LETTERS:
            return 2.0 if len(set(asked) ^ set(listed)) <= 4 and words.within(asked, listed, 2) else None
        return known

    def _pair_up(self, asked: list[str], listed: list[str]) -> list[Pair]:
        """Takes partners out of both lists, the closest first."""
        options = [(a, b, slips) for a in asked for b in listed if (slips := self._slips(a, b)) is not None]
        pairs = []
        for a, b, slips in sorted(options, key=lambda option: option[2]):
            if a in asked and b in listed:
                asked.remove(a)
                listed.remove(b)
                pairs.append((a, b, slips))
        return pairs

    def _identifies(self, pairs: list[Pair]) -> bool:
        # A near word is weaker evidence, the more so when short: many ordinary names are one letter from another.
        evidence = (min(self._weight(a), self._weight(b)) * max(0, 1 - 2 * slips / len(b)) for a, b, slips in pairs)
        return sum(evidence) >= IDENTIFYING_RARITY

    def _score(self, name: int) -> float:
        whole = self.index.words_of(name)
        asked, listed = _rejoin(self.asked, whole), _rejoin(whole, self.asked)
        pairs = self._pair_up(asked, listed)
        if not pairs:
            return 0.0
        spelling = _spelling_score(sum(pair[2] for pair in pairs), sum(len(pair[1]) for pair in pairs))
        extra, omitted = sum(map(self._weight, asked)), sum(map(self._weight, listed))
        unmatched = (extra + omitted) / (extra + omitted + sum(self._weight(pair[1]) for pair in pairs))
        one_is_within = FILLER.issuperset(asked) or FILLER.issuperset(listed)
        if one_is_within and self._identifies(pairs):
            unmatched *= SHORTENED_DISCOUNT
        return spelling * (1 - unmatched)

    def scores(self) -> dict[int, float]:
        scores = {name: self._score(name) for name in self._candidates()}
        # Comparing without spaces catches the slip that splits a word or runs two together.
        letters = "".join(self.asked)
        for listed in self.index.by_letters.keys() & {letters, *words.slips(letters)}:
            score = _spelling_score(listed != letters, max(len(listed), len(letters)))
            for name in map(int, self.index.by_letters[listed].split()):
                scores[name] = max(score, scores.get(name, 0.0))
        return scores
