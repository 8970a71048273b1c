CREATE TABLE public.pressonce_events (
    id bigint NOT NULL,
    at double precision NOT NULL,
    destination text NOT NULL,
    key text NOT NULL,
    name text NOT NULL,
    detail text NOT NULL
);
CREATE SEQUENCE public.pressonce_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.pressonce_events_id_seq OWNED BY public.pressonce_events.id;
CREATE TABLE public.pressonce_format (
    version integer NOT NULL
);
CREATE TABLE public.pressonce_jobs (
    destination text NOT NULL,
    key text NOT NULL,
    state text NOT NULL,
    loose boolean NOT NULL,
    has_duplicates boolean NOT NULL,
    is_scheduled boolean NOT NULL,
    source text,
    title text,
    "both" text,
    changed_at double precision NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.pressonce_leases (
    holder text NOT NULL,
    until double precision NOT NULL
);
ALTER TABLE ONLY public.pressonce_events ALTER COLUMN id SET DEFAULT nextval('public.pressonce_events_id_seq'::regclass);
INSERT INTO public.pressonce_events VALUES (1, 1799076648.359669, 'memory', 'pk1utb62bfjli62csu5enoihwdix3', 'intent', '');
INSERT INTO public.pressonce_events VALUES (2, 1799076648.39377, 'memory', 'pk1utb62bfjli62csu5enoihwdix3', 'stage', '');
INSERT INTO public.pressonce_events VALUES (3, 1799076648.400597, 'memory', 'pk1utb62bfjli62csu5enoihwdix3', 'promote', '1');
INSERT INTO public.pressonce_events VALUES (4, 1799076648.406242, 'memory', 'pk1utb62bfjli62csu5enoihwdix3', 'created', 'post 1, publish, memory://1');
INSERT INTO public.pressonce_events VALUES (5, 1799076648.419343, 'memory', 'pk1e7vv4ukqnsir636exm2fydm5w3', 'intent', '');
INSERT INTO public.pressonce_events VALUES (6, 1799076648.44342, 'memory', 'pk1e7vv4ukqnsir636exm2fydm5w3', 'stage', '');
INSERT INTO public.pressonce_events VALUES (7, 1799076648.455152, 'memory', 'pk1e7vv4ukqnsir636exm2fydm5w3', 'promote', '2');
INSERT INTO public.pressonce_events VALUES (8, 1799076648.461312, 'memory', 'pk1e7vv4ukqnsir636exm2fydm5w3', 'created', 'post 2, publish, memory://2');
INSERT INTO public.pressonce_events VALUES (9, 1799076648.583728, 'memory', 'pk1e7vv4ukqnsir636exm2fydm5w3', 'intent', '');
INSERT INTO public.pressonce_events VALUES (10, 1799076648.596028, 'memory', 'pk1e7vv4ukqnsir636exm2fydm5w3', 'update', '2');
INSERT INTO public.pressonce_events VALUES (11, 1799076648.601548, 'memory', 'pk1e7vv4ukqnsir636exm2fydm5w3', 'updated', 'post 2, publish, memory://2');
INSERT INTO public.pressonce_events VALUES (12, 1799076648.614727, 'memory', 'pk147gzyovv3imjl5jkx7woncga6e', 'intent', '');
INSERT INTO public.pressonce_events VALUES (13, 1799076648.633803, 'memory', 'pk147gzyovv3imjl5jkx7woncga6e', 'stage', '');
INSERT INTO public.pressonce_events VALUES (14, 1799076648.646395, 'memory', 'pk147gzyovv3imjl5jkx7woncga6e', 'settled', 'drop');
INSERT INTO public.pressonce_events VALUES (15, 1799076648.657598, 'memory', 'pk1tnljzudcguhpeicqnd6g5k2n5z', 'intent', '');
INSERT INTO public.pressonce_events VALUES (16, 1799076648.677714, 'memory', 'pk1tnljzudcguhpeicqnd6g5k2n5z', 'stage', '');
INSERT INTO public.pressonce_events VALUES (17, 1799076648.685294, 'memory', 'pk1tnljzudcguhpeicqnd6g5k2n5z', 'promote', '4');
INSERT INTO public.pressonce_events VALUES (18, 1799076648.749264, 'one-shot:newsletter', 'pk1pl53gnd7w4ss4uz5ldmz24wzcb', 'intent', '');
INSERT INTO public.pressonce_events VALUES (19, 1799076648.777722, 'one-shot:newsletter', 'pk1pl53gnd7w4ss4uz5ldmz24wzcb', 'stage', '');
INSERT INTO public.pressonce_events VALUES (20, 1799076648.783834, 'one-shot:newsletter', 'pk1pl53gnd7w4ss4uz5ldmz24wzcb', 'created', 'post 41, publish, https://news.example/41');
INSERT INTO public.pressonce_events VALUES (21, 1799076648.799156, 'one-shot:newsletter', 'pk1yig6utmhnnny7mfbqffugalqgd', 'intent', '');
INSERT INTO public.pressonce_events VALUES (22, 1799076648.82268, 'one-shot:newsletter', 'pk1yig6utmhnnny7mfbqffugalqgd', 'stage', '');
INSERT INTO public.pressonce_events VALUES (23, 1799076648.830594, 'one-shot:newsletter', 'pk1yig6utmhnnny7mfbqffugalqgd', 'held', 'The send ended in TimeoutError, and may or may not have arrived. It will not be retried. Look at the other side, then run `pressonce settle`.');
INSERT INTO public.pressonce_format VALUES (1);
INSERT INTO public.pressonce_jobs VALUES ('memory', 'pk1utb62bfjli62csu5enoihwdix3', 'done', false, false, false, NULL, 'utb62bfjli62csu5', '5qsbkbk4toinst65', 1799076648.406242, '{"key":"pk1utb62bfjli62csu5enoihwdix3","job_id":"done","state":"done","receipt":{"job_id":"done","key":"pk1utb62bfjli62csu5enoihwdix3","outcome":"created","post_id":"1","url":"memory://1","status":"publish","date":"2027-01-04T15:30:48.404551Z","stamps":["marker","metadata"],"fingerprint":"cjns3zy5q2jbnkqi"},"words":"5qsbkbk4toinst65","version":"sdr2ntugy6s6yyub","last_status":"publish","traits":["utb62bfjli62csu5","5qsbkbk4toinst65","premièreligneitsdone"],"changed_at":1799076648.406242}');
INSERT INTO public.pressonce_jobs VALUES ('memory', 'pk1e7vv4ukqnsir636exm2fydm5w3', 'done', false, false, false, NULL, 'e7vv4ukqnsir636e', 'jskqawmk2isx4x5v', 1799076648.601548, '{"key":"pk1e7vv4ukqnsir636exm2fydm5w3","job_id":"updated","state":"done","receipt":{"job_id":"updated","key":"pk1e7vv4ukqnsir636exm2fydm5w3","outcome":"updated","post_id":"2","url":"memory://2","status":"publish","date":"2027-01-04T15:30:48.459062Z","stamps":["marker","metadata"],"fingerprint":"ay3uafdxkkzvyhve"},"words":"jskqawmk2isx4x5v","version":"26uwll53qibug5y4","last_status":"publish","custom_fields":{"seo":"hyr6qfqahfmuum4j"},"traits":["e7vv4ukqnsir636e","jskqawmk2isx4x5v","secondwording"],"changed_at":1799076648.601548}');
INSERT INTO public.pressonce_jobs VALUES ('memory', 'pk147gzyovv3imjl5jkx7woncga6e', 'dropped', false, false, false, NULL, '47gzyovv3imjl5jk', 'pienu5rfdibx327i', 1799076648.646395, '{"key":"pk147gzyovv3imjl5jkx7woncga6e","job_id":"dropped","state":"dropped","traits":["47gzyovv3imjl5jk","pienu5rfdibx327i","givenup"],"changed_at":1799076648.646395}');
INSERT INTO public.pressonce_jobs VALUES ('memory', 'pk1tnljzudcguhpeicqnd6g5k2n5z', 'unfinished', false, false, false, NULL, 'tnljzudcguhpeicq', 'sa4prd75rmbpd6vc', 1799076648.685294, '{"key":"pk1tnljzudcguhpeicqnd6g5k2n5z","job_id":"unfinished","state":"unfinished","holder":"b6c4cbf8c105008a","intent":{"fingerprint":"kvwcr7vv3vavrxau","tokens":["a11cc420"],"pledged":"4","sent":{"kind":"promote","ids":["4"],"at":1799076648.685294}},"traits":["tnljzudcguhpeicq","sa4prd75rmbpd6vc","diedontheway"],"changed_at":1799076648.685294}');
INSERT INTO public.pressonce_jobs VALUES ('one-shot:newsletter', 'pk1pl53gnd7w4ss4uz5ldmz24wzcb', 'done', false, false, false, NULL, 'pl53gnd7w4ss4uz5', 'rzqgh3dr7lcmeakb', 1799076648.783834, '{"key":"pk1pl53gnd7w4ss4uz5ldmz24wzcb","job_id":"sent","state":"done","receipt":{"job_id":"sent","key":"pk1pl53gnd7w4ss4uz5ldmz24wzcb","outcome":"created","post_id":"41","url":"https://news.example/41","status":"publish","fingerprint":"yoxuudzeigbuzmkc"},"version":"","last_status":"publish","traits":["pl53gnd7w4ss4uz5","rzqgh3dr7lcmeakb","wentoutonce"],"changed_at":1799076648.783834}');
INSERT INTO public.pressonce_jobs VALUES ('one-shot:newsletter', 'pk1yig6utmhnnny7mfbqffugalqgd', 'held', false, false, false, NULL, 'yig6utmhnnny7mfb', 'wdn4qtcaf5ezktgi', 1799076648.830594, '{"key":"pk1yig6utmhnnny7mfbqffugalqgd","job_id":"held","state":"held","intent":{"fingerprint":"2cxl3ypb74mtuc7j","tokens":["9619a09e"],"pledged":"sent"},"traits":["yig6utmhnnny7mfb","wdn4qtcaf5ezktgi","nobodyknows"],"note":"The send ended in TimeoutError, and may or may not have arrived. It will not be retried. Look at the other side, then run `pressonce settle`.","changed_at":1799076648.830594}');
SELECT pg_catalog.setval('public.pressonce_events_id_seq', 23, true);
ALTER TABLE ONLY public.pressonce_events
    ADD CONSTRAINT pressonce_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.pressonce_jobs
    ADD CONSTRAINT pressonce_jobs_pkey PRIMARY KEY (destination, key);
ALTER TABLE ONLY public.pressonce_leases
    ADD CONSTRAINT pressonce_leases_pkey PRIMARY KEY (holder);
CREATE INDEX ix_pressonce_events_key ON public.pressonce_events USING btree (key);
CREATE INDEX pressonce_jobs_both ON public.pressonce_jobs USING btree (destination, "both");
CREATE INDEX pressonce_jobs_changed_at ON public.pressonce_jobs USING btree (destination, changed_at);
CREATE INDEX pressonce_jobs_source ON public.pressonce_jobs USING btree (destination, source);
CREATE INDEX pressonce_jobs_state ON public.pressonce_jobs USING btree (destination, state);
CREATE INDEX pressonce_jobs_title ON public.pressonce_jobs USING btree (destination, title);
