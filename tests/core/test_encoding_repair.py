"""Letters that are not UTF-8, which an agent's tool spoils on lines that it did not edit."""

from random import Random

import pytest

from agentdebt.core.git.encoding_repair import repair_file
from agentdebt.replay.patches.patches import Attempt, assess, recorded_attempt

FILE = "src/main/java/Menu.java"
MENU = """class Menu {
    String first() {
        return "café";
    }

    String second() {
        return "cafè";
    }

    int price(java.util.List<?> größe) {
        int cost = 1; // für alle
        return cost;
    }

    int total() {
        return 1;
    }
}
"""
FIXED = MENU.replace("return 1;", "return 2;")
# What tools make of a file that they read and write back.
TRIPS = {
    "replaced": lambda raw: raw.decode(errors="replace").encode(),
    "replaced byte by byte": lambda raw: "".join(
        chr(byte) if byte < 128 else "\ufffd" for byte in raw
    ).encode(),
    "dropped": lambda raw: raw.decode(errors="ignore").encode(),
    "question marks": lambda raw: raw.decode(errors="replace").encode("ascii", "replace"),
    "converted": lambda raw: raw.decode("latin-1").encode(),
    "replaced and converted": lambda raw: (
        raw.decode(errors="replace").encode().decode("latin-1").encode()
    ),
}


def latin(text):
    return text.encode("latin-1")


@pytest.mark.parametrize("trip", TRIPS.values(), ids=TRIPS)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_edit_stays_and_the_letters_come_back(trip, ending):
    old, meant = (latin(text.replace("\n", ending)) for text in (MENU, FIXED))
    assert repair_file(old, trip(meant), human=old) == meant


@pytest.mark.parametrize("encoding", ["latin-1", "cp1251", "gbk", "shift_jis", "euc_kr"])
def test_any_edits_in_any_encoding(encoding):
    random, letters = Random(1), "éèßяж表能中文한글".encode(encoding, "ignore").decode(encoding)
    for _ in range(50):
        words = ("".join(random.choices(letters, k=random.randint(1, 4))) for _ in range(30))
        old = [f'call{n}("{word}");\n'.encode(encoding) for n, word in enumerate(words)]
        meant = [line for line in old if random.random() < 0.9]
        meant = [b"    " + line if random.random() < 0.2 else line for line in meant]
        meant.insert(random.randrange(len(meant)), b"added();\n")
        old, meant = b"".join(old), b"".join(meant)
        assert repair_file(old, TRIPS["replaced"](meant), human=old) == meant


def test_so_do_the_letters_of_an_edited_or_moved_line():
    meant = MENU.replace("cost = 1", "cost = größe.size()").replace('"cafè"', '"cafè" + 1')
    assert repair_file(latin(MENU), TRIPS["replaced"](latin(meant)), latin(MENU)) == latin(meant)


@pytest.mark.parametrize(
    "new",
    [MENU.encode(), latin(FIXED.replace("café", "cafê")), latin(FIXED.replace("café", "caf"))],
    ids=["only converted", "another letter", "one letter removed"],
)
def test_a_change_that_was_meant_stays(new):
    assert repair_file(latin(MENU), new, human=latin(MENU)) == new


def test_beside_spoiled_letters_too():
    new = TRIPS["replaced"](latin(MENU)).replace("caf\ufffd".encode(), "café".encode(), 1)
    assert repair_file(latin(MENU), new, latin(MENU)) == latin(MENU).replace(b"\xe9", "é".encode())
    assert b"List<> gr" in repair_file(
        latin(MENU), FIXED.replace("<?>", "<>").encode(), latin(MENU)
    )


@pytest.mark.parametrize("trip", TRIPS.values(), ids=TRIPS)
def test_a_patch_that_equals_the_humans_still_does(trip):
    assert repair_file(latin(MENU), trip(latin(FIXED)), trip(latin(FIXED))) == trip(latin(FIXED))


@pytest.fixture
def task(repository):
    base = repository.tree({FILE: latin(MENU)})
    return {
        "issue": "t-1",
        "base_tree": base,
        "human_tree": repository.variant({FILE: latin(FIXED)}),
    }


def test_a_renamed_file_is_mended_too(repository, task):
    moved = FILE.replace("main/java", "main/java/food")
    meant = repository.variant({FILE: None, moved: latin(FIXED)})
    left = repository.variant({FILE: None, moved: TRIPS["replaced"](latin(FIXED))})
    (patch,) = assess(repository.sources(), [(task, Attempt(left))], beside_human=True).patches
    assert patch["tree"] == meant


def test_an_imported_prediction_scores_as_the_fix_that_it_is(repository, task):
    left = repository.variant({FILE: TRIPS["replaced"](latin(FIXED))})
    sources = repository.sources()
    # As a harness saves it: JSON cannot hold the removed lines' bytes.
    diff = sources.store.git("diff", task["base_tree"], left).decode(errors="replace")
    prediction = {"t-1": {"patch": diff, "problem": None, "place": "line 1"}}
    attempt = recorded_attempt(sources, task, prediction)
    (patch,) = assess(sources, [(task, attempt)], beside_human=True).patches
    assert (patch["tree"], patch["similarity"]) == (task["human_tree"], 1)
