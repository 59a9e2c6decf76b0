"""Workflows and code owners for GitHub."""

from pathlib import Path

from sublet.onboarding.declared import Files, Options, Written, fill

_TEMPLATES = Path(__file__).with_name("templates")
# A tag can be moved, and a commit cannot. All of these run on Node 24.
ACTIONS = {
    "checkout": "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
    "download_artifact": "actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1",
    "github_script": "actions/github-script@ed597411d8f924073f98dfc5c65a23a2325f34cd # v8.0.0",
    "setup_python": "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
    "upload_artifact": "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0",
}


def files(options: Options) -> Files:
    def written(name: str, may_exist: bool = False) -> Written:
        content = fill(_TEMPLATES / f"{name}.j2", options, actions=ACTIONS)
        return Written(content, may_exist=may_exist, at_top=True)

    return {
        ".github/CODEOWNERS": written("CODEOWNERS", may_exist=True),
        ".github/workflows/sublet.yml": written("sublet.yml"),
        ".github/workflows/sublet-comment.yml": written("sublet-comment.yml"),
    }
