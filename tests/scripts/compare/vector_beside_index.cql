# A row whose vector differs does not count against the limit.
# In Cassandra it does, so ilion-compare does not make the case.
> CREATE TABLE t (p int PRIMARY KEY, e vector<int, 1>, v int)
> CREATE INDEX ON t (v) USING 'sai'
> INSERT INTO t (p, e, v) VALUES (1, [1], 7)
> INSERT INTO t (p, e, v) VALUES (2, [2], 7)
> SELECT p FROM t WHERE v = 7 AND e = [2] LIMIT 1 ALLOW FILTERING
---
2
