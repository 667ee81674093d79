"""What a release offered and stored keeps working. Each release wrote its own folder here."""

import inspect
import json
import shutil
from pathlib import Path
from urllib.request import urlopen

import pytest
from support import rows
from web.driving import serving

import lean_log
from lean_log.agents.mcp.resources import PROMPTS, RESOURCES
from lean_log.agents.mcp.tools import TOOLS
from lean_log.cli.commands import build_command


@pytest.fixture(params=["1.0"])
def release(request):
    return Path(__file__).with_name(request.param)


def read(release, name):
    return json.loads((release / f"{name}.json").read_text("utf-8"))


@pytest.fixture
def stored(repo, release):
    shutil.copytree(release / "log", repo.log.parent)
    repo.write("cart.py", (release / "cart.txt").read_bytes())
    return repo


def test_every_call_takes_its_arguments_and_needs_no_new_one(release):
    interface = read(release, "interface")
    assert set(interface["names"].split()) <= set(lean_log.__all__)
    for name, parameters in interface["calls"].items():
        owner, _, method = name.partition(".")
        function = getattr(getattr(lean_log, owner), method) if method else getattr(lean_log, owner)
        signature = inspect.signature(function)
        positional = ["self"] * bool(method) + [word for word in parameters.split() if word[0] != "*"]
        keywords = {word[1:]: None for word in parameters.split() if word[0] == "*"}
        assert list(signature.parameters)[: len(positional)] == positional, name
        signature.bind(*positional, **keywords)


def test_results_keep_their_attributes_and_their_length(release):
    interface = read(release, "interface")
    for name, attributes in interface["attributes"].items():
        assert set(attributes.split()) <= set(dir(getattr(lean_log, name))), name
    for name, fields in interface["tuples"].items():
        assert list(getattr(lean_log, name)._fields) == fields.split()


def test_flags_and_the_servers_offers_remain(release):
    interface = read(release, "interface")
    for command, flags in interface["flags"].items():
        options = build_command(command).params
        assert set(flags.split()) <= {flag for o in options for flag in (*o.opts, *o.secondary_opts)}, command
    for tool, arguments in interface["tools"].items():
        assert set(arguments.split()) <= set(TOOLS[tool].schema["properties"]), tool
    assert set(interface["resources"].split()) <= set(RESOURCES)
    assert set(interface["prompts"].split()) <= set(PROMPTS)


def test_a_stored_log_gives_what_it_gave(stored, release):
    for command, before in read(release, "output").items():
        now = stored.run(*command.split()).stdout
        if command in ("list", "view 1", "diff 1", "check"):
            assert now == before
        else:
            parse = rows if "--json" not in command else lambda text: map(json.loads, text.splitlines())
            pairs = zip(parse(before), parse(now), strict=True)
            assert all(old.items() <= new.items() for old, new in pairs), command
    assert stored.log.read_bytes() == (release / "log/chat.csv").read_bytes()


def keys_of(value, prefix=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, prefix)}
    items = value.items() if isinstance(value, dict) else ()
    return {key for name, item in items for key in {prefix + name, *keys_of(item, f"{prefix}{name}.")}}


def test_routes_keep_their_keys(stored, release):
    with serving(stored.log) as address:
        for route, keys in read(release, "routes").items():
            with urlopen(address.rstrip("/") + route) as reply:
                assert set(keys.split()) <= keys_of(json.load(reply)), route


def test_a_synced_log_arrives_whole(repo, release, tmp_path):
    repo.git("clone", "-q", "--mirror", release / "sync.bundle", tmp_path / "remote.git")
    repo.git("remote", "add", "origin", tmp_path / "remote.git")
    repo.run("sync")
    for file in filter(Path.is_file, (release / "log").rglob("*")):
        assert (repo.log.parent / file.relative_to(release / "log")).read_bytes() == file.read_bytes()
