-- case: postgres, INSERT with a column list
-- edges: mail = users.email; person_id = users.id
-- needs: users.country
insert into people (mail, person_id) select lower(email), id from users where country = 'NL'

-- case: postgres, INSERT by position
-- edges: person_id = users.id; mail = users.email; region = users.country users.segment
insert into people select id, email, coalesce(country, segment) from users

-- case: postgres, INSERT after WITH, with an upsert
-- edges: who = orders.user_id; revenue = orders.total totals.revenue
-- needs: orders.status totals.who
with paid as (select * from orders where status = 'paid')
insert into totals (who, revenue) select user_id, sum(total) from paid group by 1
on conflict (who) do update set revenue = totals.revenue + excluded.revenue

-- case: postgres, CREATE TABLE AS with column names
-- edges: buyer = orders.user_id; spent = orders.total
create table spend (buyer, spent) as select user_id, sum(total) from orders group by user_id

-- case: postgres, a materialized view over a star
-- edges: currency = rates.currency; valid_on = rates.valid_on; to_eur = rates.to_eur; bank = rates.bank
create materialized view newest as select distinct on (currency) * from rates order by currency, valid_on desc

-- case: postgres, UPDATE FROM
-- edges: mail = users.email
-- needs: users.id people.person_id
update people p set mail = u.email from users u where u.id = p.person_id

-- case: postgres, UPDATE of a row from a subquery
-- edges: mail = users.email; region = users.country
-- needs: users.id people.person_id
update people set (mail, region) = (select email, country from users where id = person_id)

-- case: postgres, DELETE USING
-- needs: users.id users.segment people.person_id
delete from people using users where users.id = people.person_id and segment = 'closed'

-- case: postgres, COPY of a query to a file
-- edges: email = users.email
-- needs: users.segment
copy (select email from users where segment = 'news') to '/exports/news.csv' with (format csv)

-- case: postgres, a temporary table that is declared, filled twice and dropped
-- edges: who = orders.user_id refunds.order_id; revenue = orders.total refunds.amount
begin;
create temporary table moves (account int, change int);
insert into moves select user_id, total from orders;
insert into moves (change, account) select -amount, order_id from refunds;
insert into totals (who, revenue) select account, sum(change) from moves group by account;
drop table moves;
commit

-- case: postgres, a table that is built aside and renamed into place
-- edges: person_id = users.id; mail = users.email
create table people_next as select id as person_id, email as mail from users;
alter table people rename to people_old;
alter table people_next rename to people;
drop table people_old;
grant select on people to analysts

-- case: postgres, LIKE gives columns and no rows
-- edges: who = orders.user_id; revenue = orders.total; period = orders.placed_at
create temp table fresh (like totals);
insert into fresh select user_id, total, placed_at from orders;
create table weekly as select * from fresh

-- case: snowflake, MERGE with a subquery
-- edges: mail = users.email; person_id = users.id
-- needs: people.person_id users.segment
merge into people p using (select id, lower(email) as mail, segment from users) s on p.person_id = s.id
when matched and s.segment = 'closed' then delete
when matched then update set p.mail = s.mail
when not matched then insert (person_id, mail) values (s.id, s.mail)

-- case: snowflake, INSERT ALL
-- edges: person_id = users.id; mail = users.email; who = users.referrer_id; period = users.joined_at
-- needs: users.country
insert all
  when country = 'NL' then into people (person_id, mail) values (id, email)
  else into totals (who, period) values (referrer_id, joined_at)
select * from users

-- case: snowflake, SWAP
-- edges: who = orders.user_id; revenue = orders.total
create or replace transient table totals_load as select user_id as who, total as revenue from orders;
alter table totals_load swap with totals;
drop table totals_load

-- case: snowflake, CLONE
-- edges: person_id = people.person_id; mail = people.mail; region = people.region
create table people_copy clone people

-- case: snowflake, COPY INTO a bucket
-- edges: id = orders.id; total = orders.total
copy into 's3://exports/orders/' from (select id, total from orders)
credentials = (aws_key_id = 'key' aws_secret_key = 'secret') file_format = (type = parquet)

-- case: redshift, UNLOAD
-- edges: email = users.email; country = users.country
-- needs: users.segment
unload ('select email, country from users where ''news'' = segment') to 's3://exports/news_' iam_role default

-- case: redshift, SELECT INTO a temporary table, and an alias used again
-- edges: who = lines.order_id; revenue = lines.price lines.quantity lines.discount
select order_id, price * quantity as gross, gross - discount as net into temp priced from lines;
insert into totals (who, revenue) select order_id, net from priced

-- case: tsql, SELECT INTO a hash table, in batches
-- edges: person_id = users.id; mail = users.email
-- needs: users.joined_at
select top 100 id, mail = lower(email) into #newest from users order by joined_at desc
GO
insert into people (person_id, mail) select n.id, n.mail from #newest n;

-- case: tsql, UPDATE through an alias
-- edges: region = users.country
-- needs: users.id people.person_id
update p set p.region = u.country from people p join users u on u.id = p.person_id

-- case: tsql, a variable carries a value
-- edges: who = orders.user_id; revenue = orders.total rates.to_eur
-- needs: rates.currency
declare @rate int = (select max(to_eur) from rates where currency = 'USD');
insert into totals (who, revenue) select user_id, total * @rate from orders

-- case: tsql, MERGE with a branch for missing rows
-- edges: revenue = orders.total; who = orders.user_id
-- needs: totals.who
merge totals as t using (select user_id, sum(total) as spent from orders group by user_id) as s on t.who = s.user_id
when matched then update set revenue = s.spent
when not matched by target then insert (who, revenue) values (user_id, spent)
when not matched by source then delete;

-- case: mysql, UPDATE with a join
-- edges: mail = users.email
-- needs: users.id people.person_id
update people p join users u on u.id = p.person_id set p.mail = u.email

-- case: mysql, REPLACE and RENAME TABLE
-- edges: person_id = users.id; mail = users.email
create table people_new (person_id int, mail varchar(200));
replace into people_new select `id`, `email` from users;
rename table people to people_old, people_new to people;
drop table people_old

-- case: hive, one FROM and two INSERTs
-- edges: person_id = users.id; mail = users.email; region = users.country;
-- edges: who = users.referrer_id; revenue = users.id
-- needs: users.segment
from users u
insert overwrite table people select u.id, u.email, u.country where u.segment <> 'test'
insert overwrite table totals partition (period = '2026-03-01') select referrer_id, count(id) group by referrer_id

-- case: spark, INSERT OVERWRITE with a dynamic partition
-- edges: who = orders.user_id; revenue = orders.total; period = orders.placed_at
insert overwrite table totals partition (period) select user_id, sum(total), placed_at from orders group by user_id, placed_at

-- case: spark, a temporary view and a cached table
-- edges: buyer = orders.user_id
-- needs: orders.total
create or replace temporary view big as select * from orders where total > 100;
cache table buyers as select user_id as buyer from big;
create table vips using parquet as select * from buyers

-- case: databricks, MERGE with stars
-- edges: person_id = users.id; mail = users.email; region = users.country
-- needs: people.person_id
merge into people t using (select id as person_id, email as mail, country as region from users) s on t.person_id = s.person_id
when matched then update set * when not matched then insert *

-- case: bigquery, MERGE with INSERT ROW
-- edges: who = orders.user_id; revenue = orders.total; period = orders.placed_at
merge totals t using (select user_id, total, placed_at from orders) s on false when not matched then insert row

-- case: bigquery, a script with a variable and a temporary table
-- edges: who = orders.user_id; revenue = orders.total
-- needs: orders.placed_at refunds.refunded_at
declare since date default (select max(refunded_at) from refunds);
create temp table recent as select * from orders where placed_at > since;
insert totals (who, revenue) select user_id, total from recent

-- case: bigquery, EXPORT DATA
-- edges: digest = users.email
export data options (uri = 'gs://exports/users-*.csv', format = 'CSV') as select to_hex(sha256(email)) as digest from users

-- case: oracle, INSERT FIRST
-- edges: who = orders.user_id; revenue = orders.total; person_id = orders.user_id
-- needs: orders.status
insert first when status = 'paid' then into totals (who, revenue) values (user_id, total)
when status = 'open' then into people (person_id) values (user_id)
select user_id, total, status from orders where rownum < 1000

-- case: athena, UNLOAD
-- edges: title = products.title
unload (select title from products) to 's3://exports/titles/' with (format = 'PARQUET')

-- case: trino, CREATE TABLE with properties
-- edges: country = users.country; buyers = orders.user_id
-- needs: users.id
create table reach with (format = 'ORC') as
select country, approx_distinct(user_id) as buyers from orders o join users u on u.id = o.user_id group by country

-- case: duckdb, INSERT BY NAME
-- edges: region = users.country; mail = users.email
insert into people by name select country as region, email as mail from users

-- case: clickhouse, EXCHANGE TABLES
-- edges: who = orders.user_id; revenue = orders.total
create table totals_next engine = Memory as select user_id as who, sum(total) as revenue from orders group by who;
exchange tables totals_next and totals;
drop table totals_next

-- case: sqlite, INSERT OR REPLACE
-- edges: person_id = users.id; mail = users.email
insert or replace into people (person_id, mail) select id, trim(email) from users

-- case: teradata, a volatile table
-- edges: who = orders.user_id
-- needs: orders.placed_at
create volatile table latest as (select user_id from orders qualify rank() over (order by placed_at desc) = 1) with data on commit preserve rows;
insert into totals (who) select user_id from latest
