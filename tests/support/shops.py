"""A shop's small history, and odd files for it."""

from agentdebt.field.config import FieldStudy
from agentdebt.field.measure import Rows, measure_repository
from agentdebt.field.repositories import repositories_of

CART = """package shop;

/** A café's cart. */
public class Cart {
    private int n;

    public int total(Till till) {
        String label = "café" + 'é';
        return till.sum(n + label.length());
    }
}
"""
FIXED = CART.replace(
    "        return till",
    "        int spare = 1; // TODO: olé\n        if (n < 0) { new File(label + n); }\n"
    "        return till",
)
TILL = "package shop;\n\npublic class Till {\n    int sum(int n) {\n        return n;\n    }\n}\n"
MAIN = "src/main/java/shop"
ODD_FOLDER = 'my módulo "1"/caf\udce9'  # The last letter is Latin-1's.
GENERATED = f"{MAIN}/Generated.java"


def generated(size, value=0):
    return f"package shop;\nclass Generated {{ int n = {value}; }}\n//".encode().ljust(size, b"x")


def nested(levels):
    return f"package shop;\nclass Deep {{ int f() {{ return {'(' * levels}1{')' * levels}; }} }}\n"


def submodule(repository, path, digit):
    (repository.path / path).mkdir(parents=True, exist_ok=True)
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},{path}")


def shop(repository, folder=MAIN, encode=str.encode, more=None):
    """A start, a fix that is also a pull request, a later edit, and a commit after the window."""
    cart = f"{folder}/Cart.java"
    repository.commit({cart: encode(CART), f"{folder}/Till.java": encode(TILL)} | (more or {}))
    repository.date = "2019-06-02T12:00:00Z"
    repository.commit({cart: encode(FIXED)}, "SHOP-1: check the total (#1)")
    repository.date = "2019-06-03T12:00:00Z"
    repository.commit({cart: encode(FIXED.replace("spare = 1", "spare = 2"))})
    repository.date = "2020-01-01T12:00:00Z"
    repository.commit({})
    return repository


def field_repository(path):
    settings = {"repositories": {"shop": str(path)}, "since": None}
    study = FieldStudy.model_validate(settings, context={"folder": path.parent})
    (part,) = study.parts.values()
    (found,) = repositories_of(None, part, study.sources, str(path.parent / "ledger"))
    return found


def pull_requests(path):
    measure_repository(field_repository(path), rows := Rows())
    return rows.pull_requests
