from tests.store.estate import estate, store, three_nights  # noqa: F401
