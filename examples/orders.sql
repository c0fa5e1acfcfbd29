-- Makes `orders`: 20,000 generated orders from April to September 2025, the same on every run, in DuckDB.
-- Fraud is rare, and mostly in new customers' large orders and in gift cards.
-- Delivery takes longer with distance and with the post.
-- In July, shoes begin to sell more, clothes bought in the app begin to come back more often,
-- and a new way to pay arrives.
create or replace temporary macro draw(id, topic) as
    (('0x' || md5(id || topic)[:8])::bigint + 0.5) / 2 ^ 32;

create or replace table orders as
with dated as (
    select
        order_id,
        date '2025-04-01' + floor(183 * draw(order_id, 'day'))::int as ordered_on,
        quarter(ordered_on) as quarter
    from range(1, 20001) as ids (order_id)
),
placed as (
    select
        *,
        ['web', 'app'][ceil(2 * draw(order_id, 'channel'))::int] as channel,
        case when draw(order_id, 'shoes') < if(quarter = 2, 0.12, 0.24) then 'shoes'
            else ['clothes', 'books', 'home'][ceil(3 * draw(order_id, 'category'))::int]
        end as category,
        case when quarter = 3 and draw(order_id, 'wallet') < 0.15 then 'wallet'
            when draw(order_id, 'gift card') < 0.06 then 'gift card'
            else ['card', 'card', 'invoice'][ceil(3 * draw(order_id, 'payment'))::int]
        end as payment,
        if(draw(order_id, 'customer') < 0.25, 'new', 'regular') as customer,
        ['post', 'courier'][ceil(2 * draw(order_id, 'carrier'))::int] as carrier,
        (5 + 900 * draw(order_id, 'distance') ^ 2)::int as distance_km,
        (10 - 80 * ln(draw(order_id, 'amount')))::decimal(7, 2) as amount
    from dated
)
select
    *,
    round(
        1 + if(carrier = 'post', 2, 0) + if(distance_km > 400, if(carrier = 'post', 3, 1), 0)
        - ln(draw(order_id, 'delivery')),
        1
    ) as delivery_days,
    if(draw(order_id, 'returned') < case
        when category = 'shoes' then 0.3
        when category = 'clothes' then if(quarter = 3 and channel = 'app', 0.35, 0.12)
        else 0.05
    end, 'yes', 'no') as returned,
    if(draw(order_id, 'fraud') < case
        when customer = 'new' and amount > 200 then 0.25
        when payment = 'gift card' then 0.06
        else 0.002
    end, 'yes', 'no') as fraud
from placed;
