import pytest

from agentdebt.code.languages.registry import language_of

JAVA = """
package shop;
import java.util.List;
import static shop.Tax.rate;
class Cart<T> extends Base {
    private int total;
    enum Kind { SMALL }
    int sum(List<T> items, int... more) {
        int count = more.length;
        for (T item : items) { count += rate(item) + fee(); }
        try (var stream = open()) { stream.close(); } catch (Fault fault) { throw fault; }
        if (items instanceof Shelf shelf) { shelf.each(one -> one.add(this.total)); }
        lost = this.gone;
        return count + inherited;
    }
    int fee() { return count + total + SMALL.ordinal(); }
}
"""


@pytest.mark.parametrize(
    ("path", "source", "names"),
    [
        ("Cart.java", JAVA, "Base Fault Shelf count gone inherited lost open() var"),
        ("cart.py", "import os\ndef f(x):\n    return os, x, len, y\ndef g():\n    x\n", "x y"),
    ],
)
def test_the_names_that_a_file_uses_and_does_not_define(path, source, names):
    found = language_of(path).undefined_names({path: source.encode()})[path]
    assert sorted(found) == names.split()
