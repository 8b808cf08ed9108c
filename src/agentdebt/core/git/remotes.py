"""Finding out which hosted repositories a user's clone has as remotes."""

import re
from pathlib import Path

from agentdebt.core.git.command import GitError, git, readable
from agentdebt.core.runtime.user_messages import UserError

# It finds `owner/name` in a URL or in `host:path`, and never in a local path.
_NAME = re.compile(r"(?!file:)[^/]+:(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/*")


def remote_names(folder: Path) -> set[str]:
    """Return each remote as `owner/name`, in lower case. A folder outside any clone has none."""
    try:
        # As the user, whose settings may say that the folder is safe, or shorten an address.
        listed = readable(git("-C", folder, "remote", "--verbose", env={"LC_ALL": "C"}))
    except GitError as error:
        if "not a git repository" in str(error):
            return set()
        raise UserError(f"{folder.absolute()} cannot be read ({error}); name a clone") from None
    addresses = re.findall(r"\t(.+) \((?:fetch|push)\)", listed)
    return {found[1].lower() for own in addresses if (found := _NAME.fullmatch(own))}
