from alembic import command
from sqlalchemy import text

from huoji.shop.orders.repository.imported import ImportedOrders
from huoji.store.database import Database
from huoji.store.migrations import alembic_config, migrate

RELEASE_ROWS = (
    "INSERT INTO order_imports VALUES (1, 'published', '2026-03-01 00:00:00')",
    """INSERT INTO order_versions VALUES (1, 1, 'A-1001', 'A-1001', 'c1', '', '', '',
    '[{"name": "Lamp", "quantity": 2}]', '[{"courier": "SF", "tracking_number": "SF 123456"}]',
    500, 0, 'CNY', 'shipped', NULL, NULL, '2026-03-01 00:00:00', 'Lamp', 'SF', 'SF 123456')""",
    "INSERT INTO wrong_proofs VALUES (1, 'someone', 'A-1001', '2026-03-01 00:00:00')",
)


async def test_orders_of_the_release_are_indexed_on_postgres_too(postgres_url):
    database = Database(postgres_url)
    try:
        async with database.write() as connection:
            await connection.run_sync(lambda sync: command.upgrade(alembic_config(sync), "0007"))
            for statement in RELEASE_ROWS:
                await connection.exec_driver_sql(statement)
        await migrate(database)
        for number in ("a1001", "SF123456"):
            [order] = await ImportedOrders(database).matching(number)
            assert (order.order_id, order.items[0].quantity, order.items[0].paid) == ("A-1001", 2, None)
        async with database.read() as connection:
            assert await connection.scalar(text("SELECT order_key FROM wrong_proofs")) == "A1001"
    finally:
        await database.close()
