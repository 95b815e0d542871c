"""What providers answer on the routes that clients fetch besides the model's: policies, workspaces and feature flags.

The policy routes have the shape of the copies that Claude Code and Codex keep on real users' disks. The others say that
the account has nothing special.
"""

from formats import Json

SETTINGS = "/api/claude_code/settings"
LIMITS = "/api/claude_code/policy_limits"
BUNDLE = "/wham/config/bundle"


def limits(**changes: bool) -> Json:
    """Those of an organisation whose administrator has changed nothing but `changes`."""
    usual = ["allow_remote_control", "allow_quick_web_setup", "enforce_web_search_mcp_isolation"]
    allowed = dict.fromkeys(usual, False) | changes
    return {
        "restrictions": {name: {"allowed": value} for name, value in allowed.items()},
        "compliance_taints": [],
        "monitoring_notice": None,
        "defaults": {"remote_control_at_startup": False},
    }


def bundle(settings: str = "", requirements: str = "") -> Json:
    """A ChatGPT workspace's settings and requirements for Codex, each as TOML."""

    def layers(toml: str) -> Json:
        return {"enterprise_managed": [{"id": "1", "name": "Everyone", "contents": toml}] if toml else []}

    return {"config_toml": layers(settings), "requirements_toml": layers(requirements)}


def documents() -> dict[str, Json]:
    return {
        SETTINGS: {"uuid": "1", "checksum": "1", "settings": {}},
        LIMITS: limits(),
        "/api/claude_cli/bootstrap": {},
        "/api/claude_code_penguin_mode": {"enabled": False},
        "/api/claude_code/organizations/metrics_enabled": {"metrics_logging_enabled": False},
        "/api/directory/server-urls": {"urls": []},
        "/api/event_logging/v2/batch": {},
        # Feature flags, under the id of Claude Code's own client for them.
        "/api/eval/sdk-zAZezfDKGoZuXXKe": {"features": {}},
        BUNDLE: bundle(),
        "/wham/settings/user": {},
        "/backend-api/codex/models": {"models": []},
        # The server for ChatGPT's apps, of which the account has none.
        "/backend-api/ps/mcp": 403,
    }
