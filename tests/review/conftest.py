import pytest
from reviewing import comments_of
from synthetic_reviews import review_comments

from agentdebt.review.encoder import Encoder


@pytest.fixture(scope="session")
def encoder():
    return Encoder()


@pytest.fixture(scope="session")
def corpus(encoder, tmp_path_factory):
    """Synthetic, and embedded by the real model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("corpus"))
        return encoder.with_vectors(comments_of(folder, review_comments(120, seed=1))[0])


@pytest.fixture(scope="module", autouse=True)
def _no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield
