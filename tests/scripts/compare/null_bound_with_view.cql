# A DELETE with a null bound is refused, and takes nothing from a view.
# Cassandra's view may lose the row, so ilion-compare does not make the case.
> CREATE TABLE t (p int, c int, v int, PRIMARY KEY (p, c)) WITH CLUSTERING ORDER BY (c DESC)
> CREATE MATERIALIZED VIEW m AS SELECT * FROM t WHERE v IS NOT NULL AND p IS NOT NULL AND c IS NOT NULL \
    PRIMARY KEY (v, p, c)
> UPDATE t SET v = 128 WHERE p = 1 AND c = 2
!> DELETE FROM t WHERE p = 1 AND c < null
> SELECT * FROM m
---
Error: Invalid: Invalid null value in condition for column c
128 | 1 | 2
