BEGIN TRANSACTION;
CREATE TABLE pressonce_events (
	id INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	destination TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	name TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "pressonce_events" VALUES(1,1.7990765486406064033e+09,'memory','pk1utb62bfjli62csu5enoihwdix3','intent','');
INSERT INTO "pressonce_events" VALUES(2,1.79907654865836858751e+09,'memory','pk1utb62bfjli62csu5enoihwdix3','stage','');
INSERT INTO "pressonce_events" VALUES(3,1.79907654866616106034e+09,'memory','pk1utb62bfjli62csu5enoihwdix3','promote','1');
INSERT INTO "pressonce_events" VALUES(4,1.79907654867190742488e+09,'memory','pk1utb62bfjli62csu5enoihwdix3','created','post 1, publish, memory://1');
INSERT INTO "pressonce_events" VALUES(5,1799076548.68423,'memory','pk1e7vv4ukqnsir636exm2fydm5w3','intent','');
INSERT INTO "pressonce_events" VALUES(6,1.7990765486960916519e+09,'memory','pk1e7vv4ukqnsir636exm2fydm5w3','stage','');
INSERT INTO "pressonce_events" VALUES(7,1.79907654870095038411e+09,'memory','pk1e7vv4ukqnsir636exm2fydm5w3','promote','2');
INSERT INTO "pressonce_events" VALUES(8,1.79907654870790672304e+09,'memory','pk1e7vv4ukqnsir636exm2fydm5w3','created','post 2, publish, memory://2');
INSERT INTO "pressonce_events" VALUES(9,1.79907654886829829221e+09,'memory','pk1e7vv4ukqnsir636exm2fydm5w3','intent','');
INSERT INTO "pressonce_events" VALUES(10,1.79907654888214588164e+09,'memory','pk1e7vv4ukqnsir636exm2fydm5w3','update','2');
INSERT INTO "pressonce_events" VALUES(11,1.79907654889445137984e+09,'memory','pk1e7vv4ukqnsir636exm2fydm5w3','updated','post 2, publish, memory://2');
INSERT INTO "pressonce_events" VALUES(12,1.79907654891012883189e+09,'memory','pk147gzyovv3imjl5jkx7woncga6e','intent','');
INSERT INTO "pressonce_events" VALUES(13,1.7990765489274644852e+09,'memory','pk147gzyovv3imjl5jkx7woncga6e','stage','');
INSERT INTO "pressonce_events" VALUES(14,1.7990765489407775402e+09,'memory','pk147gzyovv3imjl5jkx7woncga6e','settled','drop');
INSERT INTO "pressonce_events" VALUES(15,1.79907654895065760615e+09,'memory','pk1tnljzudcguhpeicqnd6g5k2n5z','intent','');
INSERT INTO "pressonce_events" VALUES(16,1.79907654897712683678e+09,'memory','pk1tnljzudcguhpeicqnd6g5k2n5z','stage','');
INSERT INTO "pressonce_events" VALUES(17,1.7990765489875266552e+09,'memory','pk1tnljzudcguhpeicqnd6g5k2n5z','promote','4');
INSERT INTO "pressonce_events" VALUES(18,1.79907654902772402762e+09,'one-shot:newsletter','pk1pl53gnd7w4ss4uz5ldmz24wzcb','intent','');
INSERT INTO "pressonce_events" VALUES(19,1.79907654904920387265e+09,'one-shot:newsletter','pk1pl53gnd7w4ss4uz5ldmz24wzcb','stage','');
INSERT INTO "pressonce_events" VALUES(20,1.79907654905701017383e+09,'one-shot:newsletter','pk1pl53gnd7w4ss4uz5ldmz24wzcb','created','post 41, publish, https://news.example/41');
INSERT INTO "pressonce_events" VALUES(21,1.79907654908277034756e+09,'one-shot:newsletter','pk1yig6utmhnnny7mfbqffugalqgd','intent','');
INSERT INTO "pressonce_events" VALUES(22,1.79907654910785460471e+09,'one-shot:newsletter','pk1yig6utmhnnny7mfbqffugalqgd','stage','');
INSERT INTO "pressonce_events" VALUES(23,1.79907654911770653726e+09,'one-shot:newsletter','pk1yig6utmhnnny7mfbqffugalqgd','held','The send ended in TimeoutError, and may or may not have arrived. It will not be retried. Look at the other side, then run `pressonce settle`.');
CREATE TABLE pressonce_format (
	version INTEGER NOT NULL
);
INSERT INTO "pressonce_format" VALUES(1);
CREATE TABLE pressonce_jobs (
	destination TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	state TEXT NOT NULL, 
	loose BOOLEAN NOT NULL, 
	has_duplicates BOOLEAN NOT NULL, 
	is_scheduled BOOLEAN NOT NULL, 
	source TEXT, 
	title TEXT, 
	both TEXT, 
	changed_at DOUBLE NOT NULL, 
	record TEXT NOT NULL, 
	PRIMARY KEY (destination, "key")
);
INSERT INTO "pressonce_jobs" VALUES('memory','pk1utb62bfjli62csu5enoihwdix3','done',0,0,0,NULL,'utb62bfjli62csu5','5qsbkbk4toinst65',1.79907654867190742488e+09,'{"key":"pk1utb62bfjli62csu5enoihwdix3","job_id":"done","state":"done","receipt":{"job_id":"done","key":"pk1utb62bfjli62csu5enoihwdix3","outcome":"created","post_id":"1","url":"memory://1","status":"publish","date":"2027-01-04T15:29:08.671248Z","stamps":["marker","metadata"],"fingerprint":"cjns3zy5q2jbnkqi"},"words":"5qsbkbk4toinst65","version":"4vadqcio5vlxlfeo","last_status":"publish","traits":["utb62bfjli62csu5","5qsbkbk4toinst65","premièreligneitsdone"],"changed_at":1799076548.6719074}');
INSERT INTO "pressonce_jobs" VALUES('memory','pk1e7vv4ukqnsir636exm2fydm5w3','done',0,0,0,NULL,'e7vv4ukqnsir636e','jskqawmk2isx4x5v',1.79907654889445137984e+09,'{"key":"pk1e7vv4ukqnsir636exm2fydm5w3","job_id":"updated","state":"done","receipt":{"job_id":"updated","key":"pk1e7vv4ukqnsir636exm2fydm5w3","outcome":"updated","post_id":"2","url":"memory://2","status":"publish","date":"2027-01-04T15:29:08.706886Z","stamps":["marker","metadata"],"fingerprint":"ay3uafdxkkzvyhve"},"words":"jskqawmk2isx4x5v","version":"c7dvfltrq5b2mbif","last_status":"publish","custom_fields":{"seo":"hyr6qfqahfmuum4j"},"traits":["e7vv4ukqnsir636e","jskqawmk2isx4x5v","secondwording"],"changed_at":1799076548.8944514}');
INSERT INTO "pressonce_jobs" VALUES('memory','pk147gzyovv3imjl5jkx7woncga6e','dropped',0,0,0,NULL,'47gzyovv3imjl5jk','pienu5rfdibx327i',1.7990765489407775402e+09,'{"key":"pk147gzyovv3imjl5jkx7woncga6e","job_id":"dropped","state":"dropped","traits":["47gzyovv3imjl5jk","pienu5rfdibx327i","givenup"],"changed_at":1799076548.9407775}');
INSERT INTO "pressonce_jobs" VALUES('memory','pk1tnljzudcguhpeicqnd6g5k2n5z','unfinished',0,0,0,NULL,'tnljzudcguhpeicq','sa4prd75rmbpd6vc',1.7990765489875266552e+09,'{"key":"pk1tnljzudcguhpeicqnd6g5k2n5z","job_id":"unfinished","state":"unfinished","holder":"7cd24d170b1f3e77","intent":{"fingerprint":"kvwcr7vv3vavrxau","tokens":["b4192f35"],"pledged":"4","sent":{"kind":"promote","ids":["4"],"at":1799076548.9875267}},"traits":["tnljzudcguhpeicq","sa4prd75rmbpd6vc","diedontheway"],"changed_at":1799076548.9875267}');
INSERT INTO "pressonce_jobs" VALUES('one-shot:newsletter','pk1pl53gnd7w4ss4uz5ldmz24wzcb','done',0,0,0,NULL,'pl53gnd7w4ss4uz5','rzqgh3dr7lcmeakb',1.79907654905701017383e+09,'{"key":"pk1pl53gnd7w4ss4uz5ldmz24wzcb","job_id":"sent","state":"done","receipt":{"job_id":"sent","key":"pk1pl53gnd7w4ss4uz5ldmz24wzcb","outcome":"created","post_id":"41","url":"https://news.example/41","status":"publish","fingerprint":"yoxuudzeigbuzmkc"},"version":"","last_status":"publish","traits":["pl53gnd7w4ss4uz5","rzqgh3dr7lcmeakb","wentoutonce"],"changed_at":1799076549.0570102}');
INSERT INTO "pressonce_jobs" VALUES('one-shot:newsletter','pk1yig6utmhnnny7mfbqffugalqgd','held',0,0,0,NULL,'yig6utmhnnny7mfb','wdn4qtcaf5ezktgi',1.79907654911770653726e+09,'{"key":"pk1yig6utmhnnny7mfbqffugalqgd","job_id":"held","state":"held","intent":{"fingerprint":"2cxl3ypb74mtuc7j","tokens":["0f7e8887"],"pledged":"sent"},"traits":["yig6utmhnnny7mfb","wdn4qtcaf5ezktgi","nobodyknows"],"note":"The send ended in TimeoutError, and may or may not have arrived. It will not be retried. Look at the other side, then run `pressonce settle`.","changed_at":1799076549.1177065}');
CREATE TABLE pressonce_leases (
	holder TEXT NOT NULL, 
	until DOUBLE NOT NULL, 
	PRIMARY KEY (holder)
);
CREATE INDEX pressonce_jobs_state ON pressonce_jobs (destination, state);
CREATE INDEX pressonce_jobs_source ON pressonce_jobs (destination, source);
CREATE INDEX pressonce_jobs_title ON pressonce_jobs (destination, title);
CREATE INDEX pressonce_jobs_both ON pressonce_jobs (destination, both);
CREATE INDEX pressonce_jobs_changed_at ON pressonce_jobs (destination, changed_at);
CREATE INDEX ix_pressonce_events_key ON pressonce_events ("key");
COMMIT;
