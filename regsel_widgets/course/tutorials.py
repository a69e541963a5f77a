"""The course's notebooks."""

import shutil
from pathlib import Path


def tutorials() -> list[Path]:
    """In the order of the course. A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    home = package if (package / "notebooks").is_dir() else package.parent
    return sorted((home / "notebooks").glob("*.ipynb"))


def copy_tutorials(folder: Path) -> Path:
    """Copy the tutorials that `folder` lacks, and give the path of the first."""
    folder.mkdir(parents=True, exist_ok=True)
    for tutorial in tutorials():
        if not (folder / tutorial.name).exists():
            shutil.copyfile(tutorial, folder / tutorial.name)
    return folder / tutorials()[0].name
