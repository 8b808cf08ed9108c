"""The states that a build-verify pair can have."""

MATCHED, UNVERIFIED, VERIFY_ONLY, BUILD_ONLY, NOT_APPLICABLE = STATES = (
    *("matched", "unverified", "verify_only", "build_only", "not_applicable"),
)
