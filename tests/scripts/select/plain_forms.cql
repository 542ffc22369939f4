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

> SELECT JSON m['x'], m[..'x'] FROM t WHERE p = 1
> SELECT JSON m['y'], m[..'y'] FROM t WHERE p = 1
---
'{"m[''x'']": 3, "m[..''x'']": {"x": 3}}'
'{"m[''y'']": 4, "m[..''y'']": {"x": 3, "y": 4}}'

# Literals may lie inside collections, tuples, user types and vectors. Sets and maps are sorted each time.
> CREATE TYPE pair (a int, b text)
> CREATE TABLE parts (p int PRIMARY KEY, s set<int>, m map<text, frozen<list<blob>>>, u pair, t tuple<int, text>, x vector<timestamp, 1>)
> INSERT INTO parts (p, s, m, u, t) VALUES (1, {1, 2, 3}, {'a': [0x01], 'b': [0x02]}, {b: 'x', a: 1}, (1, 'x'))
> INSERT INTO parts (p, s, m, u, t) VALUES (2, {9, -1, 9}, {'z': [0xAb], 'y': [0x]}, {b: '', a: 2}, (2, 'y'))
> UPDATE parts SET s = s - {1} WHERE p = 1
> UPDATE parts SET s = s - {3} WHERE p = 1
> SELECT s, m, u, t FROM parts WHERE p = 1
> SELECT s, m, u, t FROM parts WHERE p = 2
> SELECT p FROM parts WHERE t = (1, 'x') ALLOW FILTERING
> SELECT p FROM parts WHERE t = (2, 'y') ALLOW FILTERING
---
{2} | {'a': [0x01], 'b': [0x02]} | {a: 1, b: 'x'} | (1, 'x')
{-1, 9} | {'y': [0x], 'z': [0xab]} | {a: 2, b: ''} | (2, 'y')
1
2

# A client's own markers still may not lie in a collection, and a bad item is refused even if no row needs it.
!> UPDATE parts SET s = s - {?} WHERE p = 1 -- bind [1]
!> UPDATE parts SET s = s - {4000000000} WHERE p = 1
> UPDATE parts SET x = ['2027-01-01'] WHERE p IN ()
!> UPDATE parts SET x = [''] WHERE p IN ()
---
Error: Invalid: Invalid set literal for s: bind variables are not supported inside collection literals
Error: Invalid: Unable to make int from '4000000000'
Error: Invalid: null is not supported inside vectors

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
