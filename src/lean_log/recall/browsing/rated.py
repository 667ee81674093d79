"""The viewer's search results, each with the confidence that `context` would give it."""

from lean_log.index.commits.cache import with_commits
from lean_log.index.commits.lookup import CommitIndex
from lean_log.index.source import Source
from lean_log.model.browsing import Card, CardPage, Matches
from lean_log.model.hits import CLOSE
from lean_log.recall.browsing.cards import Cards, commit_card
from lean_log.recall.matching.matches import helped_by_meaning
from lean_log.recall.matching.ranking import ranked
from lean_log.recall.search import search
from lean_log.vcs.status import read_head

_MOST_COMMITS = 20


def rated_cards(cards: Cards, query: str, numbers: list[int], matches: Matches) -> list[Card]:
    """An entry that holds the query only inside a longer word has no confidence."""
    rated = ranked(cards.index, query, set(numbers))
    if matches.are_closest:
        rated = helped_by_meaning(cards.source, cards.index, query, rated, set(numbers))
    confidences = {match.number: match.confidence for match in rated}
    return [
        card._replace(confidence=confidences.get(number))
        for number, card in zip(numbers, cards.of(numbers), strict=True)
    ]


def rated_commits(source: Source, query: str) -> CardPage:
    """Where no commit holds every word, only the close ones."""

    def ask(index: CommitIndex) -> CardPage:
        numbers, are_closest = search(index, query, limit=_MOST_COMMITS + 1)
        confidences = {match.number: match.confidence for match in ranked(index, query, set(numbers))}
        if are_closest:
            numbers = [number for number in numbers if confidences.get(number, 0) >= CLOSE]
        cards = [
            commit_card(index.entry(number))._replace(confidence=confidences.get(number))
            for number in numbers[:_MOST_COMMITS]
        ]
        return CardPage(cards, Matches(len(cards), len(numbers) > _MOST_COMMITS, are_closest))

    head = read_head(source.repository) if source.repository else ""
    return with_commits(source, head, ask) or CardPage([], Matches(0))
