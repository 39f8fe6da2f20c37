DROP TABLE usage_heartbeats, usage_days, usage_spans, usage_accounts;
DROP FUNCTION sum_usage_span;
