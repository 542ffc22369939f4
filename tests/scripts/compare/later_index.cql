# An index that is built from a file with another index and a static row of nulls finds the rows after that row.
# Cassandra misses them, so ilion-compare does not make the case.
> CREATE TABLE t (p int, c int, s int STATIC, a int, b int, PRIMARY KEY (p, c))
> CREATE INDEX ON t (a) USING 'sai'
> INSERT INTO t (p, c, s) VALUES (1, 1, null)
> INSERT INTO t (p, c, a, b) VALUES (2, 1, 1, 300)
flush
> CREATE INDEX ON t (b) USING 'sai'
compact
> SELECT p, c FROM t WHERE b = 300
---
2 | 1
