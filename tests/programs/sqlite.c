// Fills a database in memory, then queries and changes it.
#include <sqlite3.h>

#include "workload.h"

static const char SCHEMA[] =
    "CREATE TABLE item(id INTEGER PRIMARY KEY, kind INT, name TEXT, price REAL, data BLOB);"
    "CREATE TABLE kind(id INT PRIMARY KEY, label TEXT UNIQUE) WITHOUT ROWID;"
    "CREATE TABLE log(item INT, change REAL CHECK (change > 0));"
    "CREATE TRIGGER audit AFTER UPDATE OF price ON item"
    "  BEGIN INSERT INTO log VALUES (new.id, new.price - old.price); END;"
    "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 49)"
    "  INSERT INTO kind SELECT i, printf('kind-%03x', i * 37) FROM n;";

static const char *const STATEMENTS[] = {
    "CREATE INDEX by_name ON item(name, kind)",
    "SELECT count(*), sum(price), avg(kind), min(name), max(length(data)) FROM item",
    "SELECT label, count(*), total(price) FROM item JOIN kind ON kind.id = kind GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 4",
    "SELECT count(DISTINCT name) FROM item WHERE name LIKE '%ta%ble%' OR name GLOB '*[0-9]*'",
    "SELECT count(*) FROM item a JOIN item b ON a.name = b.name AND a.id < b.id",
    "SELECT max(running), sum(place) FROM (SELECT sum(price) OVER (ORDER BY id ROWS 5 PRECEDING) AS running,"
    "  rank() OVER (PARTITION BY kind ORDER BY price) AS place FROM item)",
    "UPDATE item SET price = price + 1.25, name = upper(name) WHERE id % 3 = 0",
    "BEGIN; DELETE FROM item WHERE kind IN (SELECT id FROM kind WHERE label > 'kind-4'); ROLLBACK",
    "DELETE FROM item WHERE id % 7 = 0",
    "INSERT INTO kind VALUES (1, 'other') ON CONFLICT (id) DO UPDATE SET label = label || '!' RETURNING label",
    "SELECT count(*), sum(change) FROM log WHERE EXISTS (SELECT 1 FROM item WHERE id = log.item)",
    "SELECT kind FROM item WHERE price > 990 EXCEPT SELECT id FROM kind WHERE id % 2 ORDER BY 1 LIMIT 3",
    "SELECT json_group_array(json_object('id', id, 'name', name)) ->> '$[2].name' FROM item WHERE id < 9",
    "SELECT date('2000-02-28', '+400 days'), strftime('%j %H:%M', 1e9, 'unixepoch'), julianday('1970-01-01')",
    "SELECT 9223372036854775807 + 1, -7 / 2, -7 % 3, 1 << 62, round(2.675, 2), CAST('12.5e1' AS REAL), hex('é')",
    "ALTER TABLE item RENAME COLUMN data TO payload; VACUUM; ANALYZE; PRAGMA integrity_check",
};

static int print_row(void *unused, int count, char **values, char **names) {
  for (int i = 0; i < count; i++) printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
  return 0;
}

static void execute(sqlite3 *database, const char *sql) {
  char *problem;
  if (sqlite3_exec(database, sql, print_row, NULL, &problem) == SQLITE_OK) return;
  fprintf(stderr, "%s: %s\n", sql, problem);
  exit(1);
}

int main(int argc, char **argv) {
  int rows = 300 * scale_from(argc, argv);
  char *text = prose(rows * 8 + 200);
  sqlite3 *database;
  sqlite3_stmt *insert;
  REQUIRE(sqlite3_open(":memory:", &database) == SQLITE_OK);
  execute(database, SCHEMA);

  execute(database, "PRAGMA temp_store = MEMORY; BEGIN");
  REQUIRE(sqlite3_prepare_v2(database, "INSERT INTO item VALUES (NULL, ?, ?, ?, ?)", -1, &insert, NULL) == SQLITE_OK);
  for (int row = 0; row < rows; row++) {
    sqlite3_bind_int(insert, 1, draw(50));
    sqlite3_bind_text(insert, 2, text + row * 8, 16, SQLITE_STATIC);
    sqlite3_bind_double(insert, 3, draw(4000) / 4.0);
    sqlite3_bind_blob(insert, 4, text + row, draw(200), SQLITE_STATIC);
    REQUIRE(sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK);
  }
  sqlite3_finalize(insert);
  execute(database, "COMMIT");

  for (size_t i = 0; i < sizeof STATEMENTS / sizeof *STATEMENTS; i++) execute(database, STATEMENTS[i]);
  REQUIRE(sqlite3_exec(database, "INSERT INTO log VALUES (1, -1)", NULL, NULL, NULL) == SQLITE_CONSTRAINT);
  puts(sqlite3_errmsg(database));
  return sqlite3_close(database);
}
