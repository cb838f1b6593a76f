-- case: postgres, an inner star of which one column is used
-- edges: amount = orders.total
-- needs: orders.status
with source as (select * from orders), paid as (select * from source where status = 'paid')
select total / 100 as amount from paid

-- case: postgres, a column that is named and never used
-- edges: id = orders.id
-- needs: orders.card
select id from (select id, card from orders) o

-- case: postgres, a common table expression that hides a table
-- edges: id = users.id
with orders as (select id from users) select * from orders

-- case: postgres, WITH inside WITH
-- edges: mail = users.email
with a as (with b as (select email from users) select email as mail from b), b as (select * from a) select * from b

-- case: postgres, a recursive common table expression
-- edges: member = users.id; root = users.email
-- needs: users.referrer_id
with recursive tree (member, root) as (
  select id, email from users where referrer_id is null
  union all select u.id, t.root from users u join tree t on u.referrer_id = t.member)
select * from tree

-- case: postgres, values that move one column on in each round
-- edges: a = rates.to_eur orders.total orders.id
with recursive r (a, b, c) as (select to_eur, total, id from rates, orders union all select b, c, a from r)
select a from r

-- case: postgres, correlated subqueries
-- edges: email = users.email; spent = orders.total
-- needs: orders.user_id users.id visits.user_id
select email, (select sum(total) from orders where user_id = users.id) as spent
from users where not exists (select * from visits v where v.user_id = id)

-- case: postgres, EXCEPT takes values from its left only
-- edges: id = users.id
-- needs: orders.user_id
select id from users except select user_id from orders

-- case: postgres, UNION and INTERSECT, sorted
-- edges: code = rates.currency orders.currency users.country
(select currency as code from rates intersect select currency from orders) union select country from users order by 1

-- case: postgres, a star over USING
-- edges: order_id = refunds.order_id lines.order_id; amount = refunds.amount; reason = refunds.reason;
-- edges: refunded_at = refunds.refunded_at; price = lines.price
select * from refunds full join (select order_id, price from lines) l using (order_id)

-- case: postgres, NATURAL JOIN
-- edges: eur = orders.total rates.to_eur
-- needs: orders.currency rates.currency
select total * to_eur as eur from orders natural join rates

-- case: postgres, windows, named and not
-- edges: running = orders.total; before = orders.status
-- needs: orders.user_id orders.placed_at orders.currency orders.id
select sum(total) over w as running, lag(status) over (partition by currency order by id) as before
from orders window w as (partition by user_id order by placed_at)

-- case: postgres, FILTER and a percentile
-- edges: paid = orders.total; middle = orders.id
-- needs: orders.status
select sum(total) filter (where status = 'paid') as paid, percentile_cont(0.5) within group (order by id) as middle, count(*) as n
from orders

-- case: postgres, LATERAL and UNNEST
-- edges: tag = products.tags; sold = lines.quantity
-- needs: lines.product_id products.id
select t.tag, s.sold from products p, unnest(p.tags) as t (tag),
lateral (select sum(quantity) as sold from lines where product_id = p.id) s

-- case: postgres, a whole row as JSON
-- edges: document = people.person_id people.mail people.region
select to_jsonb(p) as document from people p

-- case: postgres, ORDER BY prefers an alias, and WHERE a column
-- edges: total = orders.id
-- needs: orders.status
select id as total from orders where status = 'paid' order by total

-- case: postgres, grouping sets
-- edges: n = users.id
-- needs: users.country users.segment
select count(id) as n from users group by grouping sets ((country), (country, segment), ())

-- case: postgres, joins in brackets
-- edges: title = products.title
-- needs: orders.id lines.order_id lines.product_id products.id
select p.title from orders o left join (lines l join products p on p.id = l.product_id) on l.order_id = o.id

-- case: bigquery, EXCEPT and REPLACE
-- edges: person_id = people.person_id; mail = people.mail
-- needs: people.region
select * except (region) replace (lower(mail) as mail) from people

-- case: bigquery, struct fields and UNNEST
-- edges: os = visits.device.os; item = visits.items
-- needs: visits.page
select v.device.os, item from visits v, unnest(v.items) as item where page = 'cart'

-- case: bigquery, a struct's field through a subquery
-- edges: model = visits.device.model
-- needs: visits.device
select d.model from (select device as d from visits)

-- case: bigquery, an array from a subquery, and QUALIFY
-- edges: big = visits.items
-- needs: visits.user_id visits.seen_at
select array(select x from unnest(items) x where x > 1) as big from visits
qualify row_number() over (partition by user_id order by seen_at desc) = 1

-- case: bigquery, PIVOT
-- edges: user_id = orders.user_id; paid = orders.total; open = orders.total
-- needs: orders.status
select * from (select user_id, status, total from orders) pivot (sum(total) for status in ('paid', 'open'))

-- case: bigquery, UNPIVOT
-- edges: order_id = lines.order_id; figure = lines.price lines.discount
select order_id, figure from lines unpivot (figure for measure in (price, discount))

-- case: snowflake, FLATTEN and a path
-- edges: tag = products.tags; os = visits.device
select f.value::string as tag, v.device:os::string as os from products p, lateral flatten(input => p.tags) f, visits v

-- case: snowflake, EXCLUDE and RENAME
-- edges: person_id = people.person_id; address = people.mail
-- needs: people.region
select * exclude region rename mail as address from people

-- case: snowflake, aliases used again in SELECT, WHERE and QUALIFY
-- edges: gross = lines.price lines.quantity; net = lines.price lines.quantity lines.discount
-- needs: lines.order_id
select price * quantity as gross, gross - discount as net from lines where net > 0
qualify rank() over (partition by order_id order by gross) = 1

-- case: snowflake, PIVOT with names for its columns
-- edges: buyer = orders.user_id; in_eur = orders.total; in_usd = orders.total
-- needs: orders.currency
select * from (select user_id, currency, total from orders) pivot (sum(total) for currency in ('EUR', 'USD')) as p (buyer, in_eur, in_usd)

-- case: snowflake, date parts are no columns
-- edges: age = users.joined_at orders.placed_at
-- needs: users.id orders.user_id
select datediff(day, joined_at, dateadd(month, 1, placed_at)) as age from users u join orders o on o.user_id = u.id

-- case: spark, LATERAL VIEW
-- edges: title = products.title; place = products.tags; tag = products.tags
select title, place, tag from products lateral view outer posexplode(tags) t as place, tag

-- case: spark, a lambda and an anti join
-- edges: moved = visits.items visits.user_id
-- needs: people.person_id
select transform(items, x -> x + user_id) as moved from visits left anti join people on person_id = user_id

-- case: spark, a struct's star
-- edges: os = visits.device.os
-- needs: visits.device
select os from (select device.* from visits)

-- case: trino, CROSS JOIN UNNEST
-- edges: id = products.id; tag = products.tags
select id, tag from products cross join unnest(tags) with ordinality as t (tag, n)

-- case: tsql, CROSS APPLY
-- edges: email = users.email; total = orders.total
-- needs: orders.user_id users.id orders.placed_at
select u.[email], o.total from [users] u
cross apply (select top 1 total from orders where user_id = u.id order by placed_at desc) o

-- case: tsql, PIVOT
-- edges: user_id = orders.user_id; paid = orders.total
-- needs: orders.status
select user_id, [paid] from (select user_id, status, total from orders) s pivot (sum(total) for status in ([paid], [open])) p

-- case: oracle, CONNECT BY
-- edges: email = users.email
-- needs: users.id users.referrer_id
select email, sysdate as today from users start with referrer_id is null connect by prior id = referrer_id

-- case: mysql, GROUP_CONCAT with an order
-- edges: category = products.category; titles = products.title
-- needs: products.cost
select category, group_concat(title order by cost) as titles from products group by category having titles <> ''

-- case: clickhouse, ARRAY JOIN and a constant from a query
-- edges: tag = products.tags; share = products.cost lines.price
with (select sum(price) from lines) as whole select tag, cost / whole as share from products array join tags as tag

-- case: duckdb, UNION BY NAME
-- edges: id = users.id orders.id; email = users.email; total = orders.total
select id, email from users union all by name select total, id from orders

-- case: duckdb, the PIVOT statement
-- edges: user_id = orders.user_id; paid = orders.total
-- needs: orders.status
pivot orders on status in ('paid') using sum(total) group by user_id

-- case: duckdb, DISTINCT makes every column of a star count
-- edges: mail = people.mail
-- needs: people.person_id people.region
select mail from (select distinct * from people)
