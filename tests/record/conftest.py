import pytest
from team_simulation import Seat


@pytest.fixture
def tracked(repo):
    """A project that tracks its log, which has one committed entry."""
    seat = Seat(repo.root)
    seat.write(".gitignore", "")
    seat.write(".gitattributes", "logs/chat.csv merge=union\n")
    seat.write("logs/chat.csv", "")
    seat.work("First")
    seat.commit()
    return seat


@pytest.fixture
def team(tracked):
    """Two clones of that project, whose remote is `../remote.git`."""
    tracked.git("clone", "-q", "--bare", ".", "../remote.git")
    return [Seat(tracked.clone(name, "../remote.git").root) for name in "ab"]


@pytest.fixture
def sharing(team):
    """The same clones, after they have shared the log."""
    a, b = team
    a.open().share()
    a.commit()
    a.git("push", "-q")
    a.open().sync()
    b.git("pull", "-q")
    b.open().sync()
    b.notes.clear()
    return team
