# Cassandra gives a descending column a type of its own, which some functions and CONTAINS refuse.
settings cql_extensions=false
> CREATE TABLE t (p int, i int, b tinyint, m frozen<map<int, int>>, PRIMARY KEY (p, i, b, m)) \
    WITH CLUSTERING ORDER BY (i DESC, b DESC, m DESC)
> INSERT INTO t (p, i, b, m) VALUES (1, 2, 3, {4: 5})
!> SELECT collection_count(m) FROM t
!> SELECT map_keys(m) FROM t
!> SELECT p FROM t WHERE m CONTAINS 5 ALLOW FILTERING
!> SELECT p FROM t WHERE m CONTAINS KEY 4 ALLOW FILTERING
!> SELECT CAST(b AS tinyint) FROM t
---
Error: Invalid: Function system.collection_count cannot take the descending column m
Error: Invalid: Function system.map_keys cannot take the descending column m
Error: Invalid: Cannot use CONTAINS on non-collection column m
Error: Invalid: Cannot use CONTAINS KEY on non-map column m
Error: Invalid: Invalid call to function system.cast_as_tinyint, none of its type signatures match (known type signatures: system.cast_as_tinyint : (decimal) -> tinyint, system.cast_as_tinyint : (varint) -> tinyint, system.cast_as_tinyint : (double) -> tinyint, system.cast_as_tinyint : (bigint) -> tinyint, system.cast_as_tinyint : (float) -> tinyint, system.cast_as_tinyint : (int) -> tinyint, system.cast_as_tinyint : (smallint) -> tinyint, system.cast_as_tinyint : (counter) -> tinyint)

# The cast from varint fits an int, so this one works, and shows in the name.
[columns] > SELECT CAST(i AS int), CAST(p AS int), m[4] FROM t
---
cast(i as int) int | p int | m[4] int
2 | 1 | 5

# Its type does not choose between operations on constants of another type.
> CREATE TABLE wide (p int, b bigint, l frozen<list<int>>, PRIMARY KEY (p, b, l)) WITH CLUSTERING ORDER BY (b DESC, l DESC)
!> INSERT INTO wide (p, b, l) VALUES (1, 1 + 2, [])
!> SELECT p FROM wide WHERE p = 1 AND b IN (4, (1 + 2))
!> DELETE FROM wide WHERE p = 1 AND b > (bigint) (1 + 2)
> INSERT INTO wide (p, b, l) VALUES (1 + 2, (bigint) 1 + 2, [1 + 2])
> SELECT * FROM wide WHERE p = 3 AND b = 1 + 1 + 1
---
Error: Invalid: Ambiguous '+' operation with args 1 and 2: use type hint to disambiguate, example '(int) ?'
Error: Invalid: Ambiguous '+' operation with args 1 and 2: use type hint to disambiguate, example '(int) ?'
Error: Invalid: Ambiguous '+' operation with args 1 and 2: use type hint to disambiguate, example '(int) ?'
3 | 3 | [3]

# A part of it has no type, and no collection literal fits it.
!> SELECT m[4] + 1 FROM t
!> SELECT abs(m[4]) FROM t
!> SELECT CAST(m[4] AS text) FROM t
!> SELECT [m[4]] FROM t
!> SELECT mask_replace(l, [1]) FROM wide
!> ALTER TABLE wide ALTER l MASKED WITH mask_replace([1])
> SELECT [p, m[4]], CAST(m[4] AS int) FROM t
> SELECT mask_replace(l, (frozen<list<int>>) [1]) FROM wide
---
Error: Invalid: Cannot infer the type of m[4], which is part of a descending column
Error: Invalid: Cannot infer the type of m[4], which is part of a descending column
Error: Invalid: Cannot infer the type of m[4], which is part of a descending column
Error: Invalid: Cannot infer the type of m[4], which is part of a descending column
Error: Invalid: Type error: [1] cannot replace the descending column l
Error: Invalid: Type error: [1] cannot replace the descending column l
[1, 5] | 5
[1]

settings cql_extensions=true
> SELECT m[4] + 1 FROM t
> SELECT b FROM wide WHERE p = 3 AND b = 1 + 2
> SELECT mask_replace(l, [1]) FROM wide
> SELECT collection_count(m) FROM t WHERE m CONTAINS 5 ALLOW FILTERING
---
Warning: Cassandra would refuse this: Cannot infer the type of m[4], which is part of a descending column
6
Warning: Cassandra would refuse this: Ambiguous '+' operation with args 1 and 2: use type hint to disambiguate, example '(int) ?'
3
Warning: Cassandra would refuse this: Type error: [1] cannot replace the descending column l
[1]
Warning: Cassandra would refuse this: Function system.collection_count cannot take the descending column m
Warning: Cassandra would refuse this: Cannot use CONTAINS on non-collection column m
1
