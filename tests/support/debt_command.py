"""Calling the command `debt`, and small sources whose debt can be counted by hand."""

import json

from typer.testing import CliRunner

from agentdebt.cli.main import app

CART = "src/main/java/shop/Cart.java"
PLAIN = """package shop;

public class Cart {
    int total(int[] prices) {
        int sum = 0;
        for (int price : prices) {
            sum += price;
        }
        return sum;
    }

    void clear() {
    }
}
"""
# One `if` within the loop, and one `catch`: cyclomatic +2, cognitive +2 and +1, and one smell.
TANGLED = PLAIN.replace(
    "            sum += price;\n        }\n",
    "            if (price > 0) {\n                sum += price;\n            }\n        }\n"
    "        try {\n            clear();\n        } catch (RuntimeException e) {\n        }\n",
)
MODULE, FUNCTION = "shop/cart.py", "def total(prices):\n    return sum(prices)\n"
CARELESS = (
    "import os\n\n\ndef total(prices):\n    if prices:\n        return sum(prices)\n    return 0\n"
)


def call(clone, *arguments):
    folder = getattr(clone, "path", clone)
    words = ["debt", "--repository", str(folder), *arguments]
    return CliRunner().invoke(app, words, catch_exceptions=False)


def debt(clone, *arguments):
    done = call(clone, "--json", *arguments)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def refusal(clone, *arguments):
    done = call(clone, *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    return done.stderr


def write(clone, files):
    for name, text in files.items():
        (clone.path / name).parent.mkdir(parents=True, exist_ok=True)
        (clone.path / name).write_text(text)
