-- Makes `customers`: 20,000 generated subscribers, the same on every run, in DuckDB.
-- Churn depends on the contract, the sign-up date, support tickets, the last login and the fee.
-- The id, postcode, region and payment method have nothing to do with it.
create or replace temporary macro draw(customer, topic) as
    (('0x' || md5(customer || topic)[:8])::bigint + 0.5) / 2 ^ 32;

create or replace table customers as
with people as (
    select
        customer_id,
        lpad(floor(1000 + 900 * draw(customer_id, 'postcode') ^ 2)::int::varchar, 5, '0') as postcode,
        ['north', 'south', 'east', 'west'][ceil(4 * draw(customer_id, 'region'))::int] as region,
        ['monthly', 'monthly', 'one year', 'two years'][ceil(4 * draw(customer_id, 'contract'))::int] as contract,
        ['basic', 'standard', 'premium'][ceil(3 * draw(customer_id, 'plan'))::int] as plan,
        ['card', 'card', 'transfer', 'invoice', null][ceil(5 * draw(customer_id, 'payment'))::int] as payment_method,
        date '2025-12-31' - floor(1800 * draw(customer_id, 'signed up') ^ 1.5)::int as signed_up,
        floor(-1.6 * ln(draw(customer_id, 'tickets')))::int as support_tickets,
        case when draw(customer_id, 'never') > 0.08
            then floor(-14 * ln(draw(customer_id, 'login')))::int
        end as days_since_login
    from range(1, 20001) as ids (customer_id)
),
billed as (
    select
        *,
        (case plan when 'basic' then 15 when 'standard' then 35 else 65 end
            + 20 * draw(customer_id, 'fee'))::decimal(6, 2) as monthly_fee
    from people
)
select
    *,
    case when draw(customer_id, 'churn') < case
        when contract <> 'monthly' then if(support_tickets >= 5, 0.4, 0.03)
        when days_since_login is null or days_since_login > 30 then 0.8
        when signed_up > date '2025-06-30' then if(monthly_fee > 60, 0.75, 0.35)
        else if(support_tickets >= 3, 0.55, 0.1)
    end then 'yes' else 'no' end as churned
from billed;
