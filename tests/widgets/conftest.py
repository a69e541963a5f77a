import pytest

import regsel_widgets as rw


@pytest.fixture
def explore():
    opened = []

    def start(*args, **options):
        opened.append(rw.explore(*args, **options))
        opened[-1].analysis.search.job.wait()
        return opened[-1]

    yield start
    for bench in opened:
        bench.close()
