# A plain statement of a known form reuses a plan. Each still gets the answer of its own literals.
> CREATE TABLE t (p int, c text, v double, m map<text, int>, PRIMARY KEY (p, c))
> INSERT INTO t (p, c, v) VALUES (1, 'a', 1.5)
> INSERT INTO t (p, c, v) VALUES (2, 'it''s ?', -Infinity)
> INSERT INTO t (p, c, v) VALUES (3, $$it's$$, 2e3)
> SELECT p, c, v FROM t WHERE p IN (1, 2) LIMIT 5
> SELECT p, c, v FROM t WHERE p IN (3, 3) LIMIT 5
> SELECT p, c, v FROM t WHERE p IN (2, 1) LIMIT 1
---
1 | 'a' | 1.5
2 | 'it''s ?' | -Infinity
3 | 'it''s' | 2000.0
1 | 'a' | 1.5

# A literal that does not fit, or is of another kind, gets the ordinary error.
!> INSERT INTO t (p, c, v) VALUES (4000000000, 'a', 1.5)
!> INSERT INTO t (p, c, v) VALUES ('4', 'a', 1.5)
!> INSERT INTO t (p, c, v) VALUES (?, 'a', 1.5)
!> SELECT p, c, v FROM t WHERE p IN (2, 1) LIMIT 0
---
Error: Invalid: Unable to make int from '4000000000'
Error: Invalid: Invalid STRING constant (4) for "p" of type int
Error: Invalid: Invalid amount of bind variables: there were 1 markers(?) in CQL but 0 bound variables
Error: Invalid: LIMIT must be strictly positive

# A literal's value can name a column, or decide a type.
> UPDATE t SET m = {'x': 1, 'y': 2} WHERE p = 1 AND c = 'a'
> UPDATE t SET m = {'x': 3, 'y': 4} WHERE p = 1 AND c = 'a'
[columns] > SELECT m['x'] FROM t WHERE p = 1
[columns] > SELECT m['y'] FROM t WHERE p = 1
[columns] > SELECT p + 1 AS sum FROM t WHERE p = 1
[columns] > SELECT p + 4000000000 AS sum FROM t WHERE p = 1
---
m['x'] int
3
m['y'] int
4
sum int
2
sum bigint
4000000001

# The members of a batch that share a form keep their own values.
batch logged
> INSERT INTO t (p, c, v) VALUES (5, 'a', 1.0)
> INSERT INTO t (p, c, v) VALUES (5, 'b', 2.0)
apply
> SELECT * FROM t WHERE p = 5
---
5 | 'a' | null | 1.0
5 | 'b' | null | 2.0

# A form follows the schema.
> DROP TABLE t
> CREATE TABLE t (p bigint PRIMARY KEY, c text, v float)
> INSERT INTO t (p, c, v) VALUES (4000000000, 'a', 1.5)
> SELECT * FROM t WHERE p = 4000000000
---
4000000000 | 'a' | 1.5
