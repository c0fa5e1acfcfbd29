-- Queries on a tree table called `churn_tree`, in DuckDB's dialect.

-- The segments with the highest churn, and how much higher it is than overall.
select rule_text, row_count, round(rate, 3) as churn_rate, round(lift, 1) as lift
from churn_tree
where is_leaf
order by rate desc
limit 5;

-- Each column's share of what the tree has learnt.
select
    split_attribute,
    count(*) as splits,
    round(sum(gain * row_count) / sum(sum(gain * row_count)) over (), 3) as importance
from churn_tree
where not is_leaf
group by split_attribute
order by importance desc;

-- A WHERE clause for the largest group that is predicted to leave.
select rule_sql
from churn_tree
where is_leaf and prediction = 'yes'
order by row_count desc
limit 1;
