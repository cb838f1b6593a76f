-- case: duckdb, cohorts and how many of them come back
with people_of as (select * from users where segment <> 'staff'),
paid as (select * from orders where status in ('paid', 'shipped')),
firsts as (select user_id, min(placed_at) as first_order from paid group by user_id),
months as (
  select p.user_id, country, date_trunc('month', first_order) as cohort,
    date_diff('month', first_order, placed_at) as age
  from paid p join firsts f using (user_id) join people_of u on u.id = p.user_id),
sizes as (select cohort, country, count(distinct user_id) as size from months where age = 0 group by all)
select m.cohort, m.country, age, count(distinct user_id) / any_value(size) as kept,
  lag(count(distinct user_id)) over (partition by m.cohort, m.country order by age) as month_before
from months m join sizes s on s.cohort = m.cohort and s.country = m.country
group by 1, 2, 3 having count(*) > 10 order by m.cohort, age

-- case: duckdb, margin by category, in euros and after refunds
with priced as (
  select l.*, quantity * price - coalesce(discount, 0) as net, net - quantity * p.cost as margin, p.category
  from lines l left join products p on p.id = l.product_id),
rate_on as (
  select o.id, (select to_eur from rates r where r.currency = o.currency and valid_on <= placed_at order by valid_on desc limit 1) as rate
  from orders o where status <> 'cancelled'),
returned as (select order_id, sum(amount) as amount from refunds where reason not like 'fraud%' group by 1)
select category, sum(margin * rate) as margin_eur,
  sum(case when returned.order_id is null then 0 else amount * rate end) / nullif(sum(net * rate), 0) as refund_share,
  rank() over (order by sum(margin * rate) desc) as place
from priced join rate_on on id = priced.order_id left join returned on returned.order_id = id
group by rollup (category) qualify place <= 20

-- case: duckdb, sessions and a funnel
with marked as (
  select *, case when seen_at - lag(seen_at) over w > 1 then 1 else 0 end as starts
  from visits window w as (partition by user_id order by seen_at)),
sessions as (select *, sum(starts) over (partition by user_id order by seen_at) as session from marked),
steps as (
  select user_id, session, any_value(device.os) as os, min(seen_at) as began,
    bool_or(page = 'product') as looked, bool_or(page = 'cart') as carted
  from sessions group by user_id, session)
select os, count(*) as sessions, count(*) filter (where looked) as looked, count(*) filter (where carted) as carted,
  count(*) filter (where exists (select 1 from orders o where o.user_id = steps.user_id and placed_at = began)) as bought
from steps group by os order by sessions desc

-- case: duckdb, a ledger from three sources
with entries as (
  select user_id as account, placed_at as booked, total as change, 'order' as kind from orders where status = 'paid'
  union all
  select o.user_id, refunded_at, -amount, reason from refunds r join orders o on o.id = r.order_id
  union all
  select who, period, revenue, 'carried' from totals where period < date '2026-01-01'),
balances as (select *, sum(change) over (partition by account order by booked rows unbounded preceding) as balance from entries)
select mail, booked, balance from balances b join people on person_id = account
where balance < (select avg(balance) * 0.1 from balances peers where peers.booked = b.booked)
  and account not in (select id from users where segment = 'staff')

-- case: duckdb, what referrals bring in, however deep
with recursive chain as (
  select id as root, id as member, 0 as depth from users where referrer_id is null
  union all
  select root, u.id, depth + 1 from chain join users u on u.referrer_id = member where depth < 6),
spend as (select user_id, sum(total) as spent from orders group by user_id)
select u.* exclude (referrer_id, segment) replace (md5(email) as email), brought
from users u join (select root, sum(spent) as brought from chain left join spend on user_id = member where depth > 0 group by root) t on t.root = u.id

-- case: duckdb, products that are bought together
with baskets as (select distinct order_id, product_id from lines where quantity > 0),
pairs as (
  select a.product_id as one, b.product_id as other, count(*) as together
  from baskets a join baskets b on a.order_id = b.order_id and a.product_id < b.product_id group by 1, 2),
singles as (select product_id, count(*) as alone from baskets group by 1),
catalog as (select * from products)
select x.title, y.title as with_title, together * (select count(*) from orders) / (s.alone * t.alone) as lift,
  list_intersect(x.tags, y.tags) as shared_tags
from pairs join singles s on s.product_id = one join singles t on t.product_id = other
join catalog x on x.id = one join catalog y on y.id = other
where x.supplier_id <> y.supplier_id order by lift desc limit 100

-- case: duckdb, recency, frequency and money
select segment, score, count(*) as buyers, avg(money) as usual from (
  select *, ntile(5) over (order by latest) * 100 + ntile(5) over (order by times) * 10 + ntile(5) over (order by money) as score
  from (
    select u.id, u.segment, max(placed_at) as latest, count(o.id) as times, sum(total) - coalesce(sum(r.amount), 0) as money
    from users u join (select * from orders where card is not null) o on o.user_id = u.id
    left join lateral (select sum(amount) as amount from refunds where order_id = o.id) r on true
    where joined_at < current_date - 30 group by u.id, u.segment))
group by cube (segment, score)

-- case: duckdb, a model in dbt's style
with orders_in as (select * from orders), lines_in as (select * from lines), users_in as (select * from users),
line_totals as (select order_id, sum(quantity) as units, sum(price * quantity) as gross from lines_in group by 1),
joined as (
  select orders_in.*, units, gross, users_in.country, orders_in.placed_at = min(placed_at) over (partition by user_id) as is_first
  from orders_in left join line_totals on orders_in.id = line_totals.order_id left join users_in on users_in.id = user_id),
final as (select * exclude (card) from joined)
select * from final
