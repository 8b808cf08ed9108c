"""Telling a bot's account from a person's by its name.

Only GitHub's apps have the suffix `[bot]`. Many bots are ordinary accounts, or sign their commits
with a name of their owner's choice. Bot is also a surname, so in doubt the answer is a person.
"""

import re

_KNOWN = re.compile(
    r"(?i)copilot|dependabot(?:-preview)?|renovate(?:bot)?|mend renovate|greenkeeper(?:io)?|depfu"
    r"|imgbot(?:app)?|scala[ -]steward|github[ -]actions?|gitlab[ -]ci|travis[ -]ci|jenkins(?: ci)?"
    r"|pre-commit-ci|semantic-release|(?:hosted )?weblate|transifex|codecov-(?:io|commenter)"
    r"|coveralls|elastic ?machine|bors|(?:opentelemetry|otel|pytorch(?:merge)?)bot"
)
_APP = re.compile(r"(?i)\[bot\]|<(?:project|group)_\d+_bot\w*@")  # GitHub's, and GitLab's tokens
_SURNAME = re.compile(r"(?i)\b(?:le|de|el|van)[ _-]?bot$")
_CHORE = (
    r"(?:renovate|snyk|crowdin|whitesource|git(?:hub|lab)|ci|build|release|deploy|merge|docs?"
    r"|update|dependenc(?:y|ies)|translations?|automation|sync|actions?)"
)
_LOGIN = re.compile(rf"(?i)(?:\S+[-_]|{_CHORE})(?:ro)?bot\d*|bot[-_]\S+")
_CALLED_BOT = re.compile(r"(?i)\S.* \(?(?:ro)?bot\)?")


def is_bot(account: str) -> bool:
    """Say whether a login, a `Name <address>`, or a login followed by that, is a bot's."""
    name, _, address = account.partition("<")
    name = name.strip()
    if _APP.search(account) or _KNOWN.fullmatch(name):
        return True
    if _SURNAME.search(name):
        return False
    if _LOGIN.fullmatch(name.partition(" ")[0]):
        return True
    if not _CALLED_BOT.fullmatch(name):
        return False
    # A person capitalises a surname, and has an address that starts like the first name.
    mailbox = re.sub(r"^\d+\+", "", address.partition("@")[0].lower())
    is_personal = name.endswith("Bot") and mailbox.startswith(name[0].lower())
    has_chore = re.search(rf"(?i)\b{_CHORE}\b", f"{name} {mailbox}")
    return bool(has_chore or _LOGIN.fullmatch(mailbox) or mailbox == "bot" or not is_personal)
