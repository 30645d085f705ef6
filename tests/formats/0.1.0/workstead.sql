BEGIN TRANSACTION;
CREATE TABLE chains (
        id TEXT PRIMARY KEY,
        uid TEXT UNIQUE,
        position INTEGER NOT NULL,
        hash TEXT NOT NULL
    );
INSERT INTO "chains" VALUES('3a6b35f8a47a864da596f7f568b254642749b27206c62cb921fce677cdf47eee','alice',80,'b9dbe90b61b69c997bcdc38371fe36334a15feb5b2f216aafc46d84b152a05b1');
INSERT INTO "chains" VALUES('7d7c84b189db12a68d6106ef1553a76f00cb852f1514927101c8901b9a82eef6',NULL,0,'');
INSERT INTO "chains" VALUES('ce6d0c5c4e41a4281882051e59450ceec9ff0ba5685d8da3d7ce106d7b129413','张三@example.com',86,'a3ab651f68828ea1ea5f5b7de8b7a824b24bcfcdc750a7cfc9d55437da6d778c');
CREATE TABLE events (
        position INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        uid TEXT NOT NULL,
        subject TEXT NOT NULL,
        version INTEGER NOT NULL,
        type TEXT NOT NULL,
        actor TEXT NOT NULL,
        credential TEXT,
        interface TEXT NOT NULL,
        data TEXT NOT NULL,
        previous_hash TEXT NOT NULL,
        hash TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,'2026-03-14T09:26:54.000000Z','alice','3ee24357-5512-4eb0-8db8-36b8afeb9077',1,'ProjectCreated','alice','f84e60138ec64994','rest','{"name":"drafts","selection_status":"selectable","directory_mode":"linked","workdir_path":"drafts","request_digest":null}','3a6b35f8a47a864da596f7f568b254642749b27206c62cb921fce677cdf47eee','67eeb5004fd6f27e8d366eb68945a1deefb8826de5627aa692814060635f1b02');
INSERT INTO "events" VALUES(2,'2026-03-14T09:26:55.000000Z','alice','3ee24357-5512-4eb0-8db8-36b8afeb9077',2,'ProjectRenamed','alice','f84e60138ec64994','rest','{"name":"合同"}','67eeb5004fd6f27e8d366eb68945a1deefb8826de5627aa692814060635f1b02','23d126f749ea5426574b2764e9bb8aef30dfbcb97b03065f779d8b79ef5fe184');
INSERT INTO "events" VALUES(3,'2026-03-14T09:26:55.000000Z','alice','3ee24357-5512-4eb0-8db8-36b8afeb9077',3,'ProjectInstructionsChanged','alice','f84e60138ec64994','rest','{"instructions":"Be brief.\n"}','23d126f749ea5426574b2764e9bb8aef30dfbcb97b03065f779d8b79ef5fe184','a0d3b17b5625628dec2f5d2b4459f69602d2abf29bb2a2165cf45ab8ed868b82');
INSERT INTO "events" VALUES(4,'2026-03-14T09:26:57.000000Z','alice','3ee24357-5512-4eb0-8db8-36b8afeb9077',4,'ProjectRelinked','alice','f84e60138ec64994','rest','{"workdir_path":"projects/合同","previous_path":"drafts","directory_mode":"linked","cause":"relink"}','a0d3b17b5625628dec2f5d2b4459f69602d2abf29bb2a2165cf45ab8ed868b82','50bf3c20374606462da847fe65122b7313802c36d6f2cceadd9e2c2ce7071988');
INSERT INTO "events" VALUES(5,'2026-03-14T09:26:58.000000Z','alice','3ee24357-5512-4eb0-8db8-36b8afeb9077',5,'ProjectDeleted','alice','f84e60138ec64994','rest','{}','50bf3c20374606462da847fe65122b7313802c36d6f2cceadd9e2c2ce7071988','4134d36b40da8e6c0a58fdf4ca68ee1b06b80dca970d1477a29fb560b5a959ef');
INSERT INTO "events" VALUES(6,'2026-03-14T09:26:59.000000Z','alice','3ee24357-5512-4eb0-8db8-36b8afeb9077',6,'ProjectRestored','alice','f84e60138ec64994','rest','{}','4134d36b40da8e6c0a58fdf4ca68ee1b06b80dca970d1477a29fb560b5a959ef','82d6eb5bc2540d3a4a22f4cc932550e14eb0258fce1d5f2842078f577afc621a');
INSERT INTO "events" VALUES(7,'2026-03-14T09:27:00.000000Z','alice','fcb2e001-97d7-565b-8866-36b794a7db93',1,'ProjectCreated','alice','f84e60138ec64994','rest','{"name":"B","selection_status":"selectable","directory_mode":"linked","workdir_path":"drafts","request_digest":"f09158f100bb5ff663ee2c5b63e5e76c2dd46d31c1f49cd7ff7cb9d0d9053e8a"}','82d6eb5bc2540d3a4a22f4cc932550e14eb0258fce1d5f2842078f577afc621a','f1de318be224468dda753b29f1f237b761144d8537eb88717b7ce55767124d3e');
INSERT INTO "events" VALUES(8,'2026-03-14T09:27:01.000000Z','alice','fcb2e001-97d7-565b-8866-36b794a7db93',2,'ProjectDeleted','alice','f84e60138ec64994','rest','{}','f1de318be224468dda753b29f1f237b761144d8537eb88717b7ce55767124d3e','b52348d99933f7be80818cf6abe3ef5399d17f8ce2de02931c6aa3204e595ed0');
INSERT INTO "events" VALUES(9,'2026-03-14T09:27:02.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',1,'ConversationStarted','alice','f84e60138ec64994','rest','{"external_id":"thread-1","agent_id":"writer","title":"Plan","metadata":{"tags":["a",1]},"internal":false,"parent_id":null,"depth":0,"runtime_scope_id":"22cda36b-97c1-524a-bfd1-f3af82d2d711","request_digest":"eea38002642e12e49dc66d1727c6ea1e1748e80ab6382121407603704ee72284"}','b52348d99933f7be80818cf6abe3ef5399d17f8ce2de02931c6aa3204e595ed0','1835766353ed9f3a4433fa6bb808b6f1cff71a9c39fed9ebea932a520741c28d');
INSERT INTO "events" VALUES(10,'2026-03-14T09:27:02.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',2,'ConversationBound','alice','f84e60138ec64994','rest','{"project_id":"3ee24357-5512-4eb0-8db8-36b8afeb9077"}','1835766353ed9f3a4433fa6bb808b6f1cff71a9c39fed9ebea932a520741c28d','3cb2c7935a0e08b6b0caf8784667bc7c69e55e8878a9958adafa18f70e22c36e');
INSERT INTO "events" VALUES(11,'2026-03-14T09:27:03.000000Z','alice','0478ed2f-1679-4869-93d3-dc8c77f668c6',1,'ConversationStarted','alice','f84e60138ec64994','rest','{"external_id":null,"agent_id":null,"title":null,"metadata":{},"internal":true,"parent_id":"22cda36b-97c1-524a-bfd1-f3af82d2d711","depth":1,"runtime_scope_id":"22cda36b-97c1-524a-bfd1-f3af82d2d711","request_digest":null}','3cb2c7935a0e08b6b0caf8784667bc7c69e55e8878a9958adafa18f70e22c36e','9a5225e6c30740cdda2be631d0c7cab9660f824b1645815003b746b8c0501aaa');
INSERT INTO "events" VALUES(12,'2026-03-14T09:27:03.000000Z','alice','0478ed2f-1679-4869-93d3-dc8c77f668c6',2,'ConversationBound','alice','f84e60138ec64994','rest','{"project_id":"3ee24357-5512-4eb0-8db8-36b8afeb9077"}','9a5225e6c30740cdda2be631d0c7cab9660f824b1645815003b746b8c0501aaa','b5d3caafa43de33d79497b3e204f2f1babc2974c07f7b2229ffb036ed26e39cf');
INSERT INTO "events" VALUES(13,'2026-03-14T09:27:04.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',3,'ConversationRetitled','alice','f84e60138ec64994','rest','{"title":null}','b5d3caafa43de33d79497b3e204f2f1babc2974c07f7b2229ffb036ed26e39cf','2b7152ce72bdbe0e1ef2372b76e20f8379b377955a61b460c2a367e061b4fb84');
INSERT INTO "events" VALUES(14,'2026-03-14T09:27:04.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',4,'ConversationPinned','alice','f84e60138ec64994','rest','{}','2b7152ce72bdbe0e1ef2372b76e20f8379b377955a61b460c2a367e061b4fb84','ed0311f4b6ce41629ff488c0b0ba63f5d47771d7392f6f31467889b767c5e135');
INSERT INTO "events" VALUES(15,'2026-03-14T09:27:04.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',5,'ConversationArchived','alice','f84e60138ec64994','rest','{}','ed0311f4b6ce41629ff488c0b0ba63f5d47771d7392f6f31467889b767c5e135','fb71fed5649c72ff063b059bc11f3cb0bd06ac6765bdb5c4343d677e2d10fd02');
INSERT INTO "events" VALUES(16,'2026-03-14T09:27:05.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',6,'ConversationMetadataChanged','alice','f84e60138ec64994','rest','{"metadata":{"n":1.5}}','fb71fed5649c72ff063b059bc11f3cb0bd06ac6765bdb5c4343d677e2d10fd02','082c40d1d630ecf1b82dadf95c361729f12066e966ca14465b406d743d9e6626');
INSERT INTO "events" VALUES(17,'2026-03-14T09:27:05.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',7,'ConversationUnpinned','alice','f84e60138ec64994','rest','{}','082c40d1d630ecf1b82dadf95c361729f12066e966ca14465b406d743d9e6626','9786a012935b1aa8de77da33ecdb06f805c55177e68c2085034f3014605e02cb');
INSERT INTO "events" VALUES(18,'2026-03-14T09:27:05.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',8,'ConversationUnarchived','alice','f84e60138ec64994','rest','{}','9786a012935b1aa8de77da33ecdb06f805c55177e68c2085034f3014605e02cb','20b6aa1a88fe50434f8ed22bb7e39f445230d94fb94b5797fa55aa10d3f50c4b');
INSERT INTO "events" VALUES(19,'2026-03-14T09:27:06.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',9,'ConversationDeleted','alice','f84e60138ec64994','rest','{"with_parent":false}','20b6aa1a88fe50434f8ed22bb7e39f445230d94fb94b5797fa55aa10d3f50c4b','c5d5ba30e5c85910a4b3fe45676e563dadfe20486caf17f9cb04ae8e0f2c0d1d');
INSERT INTO "events" VALUES(20,'2026-03-14T09:27:06.000000Z','alice','0478ed2f-1679-4869-93d3-dc8c77f668c6',3,'ConversationDeleted','alice','f84e60138ec64994','rest','{"with_parent":true}','c5d5ba30e5c85910a4b3fe45676e563dadfe20486caf17f9cb04ae8e0f2c0d1d','bc7e6385707aac6dfed3269c3d36b5b4b30adc1c653e565a0fa883e8f257b0b5');
INSERT INTO "events" VALUES(21,'2026-03-14T09:27:07.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',10,'ConversationRestored','alice','f84e60138ec64994','rest','{}','bc7e6385707aac6dfed3269c3d36b5b4b30adc1c653e565a0fa883e8f257b0b5','8eaf95b5f1d769543d340f85b0b88c9022416e1a818304d834fa15592d9a3603');
INSERT INTO "events" VALUES(22,'2026-03-14T09:27:07.000000Z','alice','0478ed2f-1679-4869-93d3-dc8c77f668c6',4,'ConversationRestored','alice','f84e60138ec64994','rest','{}','8eaf95b5f1d769543d340f85b0b88c9022416e1a818304d834fa15592d9a3603','3efecd41bbb554c81a4ee4de209d621d41b7bce913554ac68a4022a04972a062');
INSERT INTO "events" VALUES(23,'2026-03-14T09:27:08.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',11,'ConversationResumed','alice','f84e60138ec64994','rest','{}','3efecd41bbb554c81a4ee4de209d621d41b7bce913554ac68a4022a04972a062','9167a53766693bd0572cf1c33dfef5399c02f1d85263731f9bbc0ad656f33881');
INSERT INTO "events" VALUES(24,'2026-03-14T09:27:09.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',12,'ConversationResumed','alice','f84e60138ec64994','rest','{}','9167a53766693bd0572cf1c33dfef5399c02f1d85263731f9bbc0ad656f33881','ff5a96ed0924abd0e3a91120bf4006ea16b9c87fd6e507b3e520a7ae7dd44da6');
INSERT INTO "events" VALUES(25,'2026-03-14T09:27:10.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',13,'ConversationResumed','alice','f84e60138ec64994','rest','{}','ff5a96ed0924abd0e3a91120bf4006ea16b9c87fd6e507b3e520a7ae7dd44da6','65bdfbf44477e0ecfa0493f0df2f65c2f581e071fed444ce9821c11c274ae34a');
INSERT INTO "events" VALUES(26,'2026-03-14T09:27:11.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',14,'ConversationResumed','alice','f84e60138ec64994','rest','{}','65bdfbf44477e0ecfa0493f0df2f65c2f581e071fed444ce9821c11c274ae34a','62f334b2a6ba8b7f18a5463215681d3412c3c0fedac20ee25ea3b70202109085');
INSERT INTO "events" VALUES(27,'2026-03-14T09:27:12.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',15,'ConversationResumed','alice','f84e60138ec64994','rest','{}','62f334b2a6ba8b7f18a5463215681d3412c3c0fedac20ee25ea3b70202109085','a145564f56c57723e33ee9c029853bb25461b88bdfb4ea26abef67aa7b65a141');
INSERT INTO "events" VALUES(28,'2026-03-14T09:27:13.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',16,'ConversationResumed','alice','f84e60138ec64994','rest','{}','a145564f56c57723e33ee9c029853bb25461b88bdfb4ea26abef67aa7b65a141','62b99bcc70313220a414dce2331d7b072a9aebd87489a668192c0df35389a24a');
INSERT INTO "events" VALUES(29,'2026-03-14T09:27:14.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',17,'ConversationResumed','alice','f84e60138ec64994','rest','{}','62b99bcc70313220a414dce2331d7b072a9aebd87489a668192c0df35389a24a','3ebe91959569e4c75f8503b084e8d7eb115bbd910fa86c0c7bf9107c5cfcd9c9');
INSERT INTO "events" VALUES(30,'2026-03-14T09:27:15.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',18,'ConversationResumed','alice','f84e60138ec64994','rest','{}','3ebe91959569e4c75f8503b084e8d7eb115bbd910fa86c0c7bf9107c5cfcd9c9','291f514f435c2a27a470604dbe14d1cfa321ee715d2924a0a2ab84e116f1ccfb');
INSERT INTO "events" VALUES(31,'2026-03-14T09:27:16.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',19,'ConversationResumed','alice','f84e60138ec64994','rest','{}','291f514f435c2a27a470604dbe14d1cfa321ee715d2924a0a2ab84e116f1ccfb','4141c7e91a5f64230f8f0139cb6a24f3c92332acdde8e972c63c5db8b3dc64e1');
INSERT INTO "events" VALUES(32,'2026-03-14T09:27:17.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',20,'ConversationResumed','alice','f84e60138ec64994','rest','{}','4141c7e91a5f64230f8f0139cb6a24f3c92332acdde8e972c63c5db8b3dc64e1','97e5f3e4e6a90b7d08680e20adf8e159727c01679f4c0c601bc8aa8b715d03ae');
INSERT INTO "events" VALUES(33,'2026-03-14T09:27:18.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',21,'ConversationResumed','alice','f84e60138ec64994','rest','{}','97e5f3e4e6a90b7d08680e20adf8e159727c01679f4c0c601bc8aa8b715d03ae','78734c123aa52c5796868f32534af77a0cf130a78189b1c7c0209b705ba5f0de');
INSERT INTO "events" VALUES(34,'2026-03-14T09:27:19.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',22,'ConversationResumed','alice','f84e60138ec64994','rest','{}','78734c123aa52c5796868f32534af77a0cf130a78189b1c7c0209b705ba5f0de','c5586a331e5fa1e9d1149aff2d16f066c225bb7b10d4f21ce173c63cfa61d574');
INSERT INTO "events" VALUES(35,'2026-03-14T09:27:20.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',23,'ConversationResumed','alice','f84e60138ec64994','rest','{}','c5586a331e5fa1e9d1149aff2d16f066c225bb7b10d4f21ce173c63cfa61d574','a06353192d2b664f15e10ea9ae22b000f953f1d25a3b0c6473950cafaff8e481');
INSERT INTO "events" VALUES(36,'2026-03-14T09:27:21.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',24,'ConversationResumed','alice','f84e60138ec64994','rest','{}','a06353192d2b664f15e10ea9ae22b000f953f1d25a3b0c6473950cafaff8e481','458786c44c5a0863e8f973e34e1139c855c165cf8dc79ab2999fd5722b227df8');
INSERT INTO "events" VALUES(37,'2026-03-14T09:27:22.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',25,'ConversationResumed','alice','f84e60138ec64994','rest','{}','458786c44c5a0863e8f973e34e1139c855c165cf8dc79ab2999fd5722b227df8','3500e5e8deb67c45fac9456ec7c930555bf1e3a1f10ee6d07c8ca6bc52105bb9');
INSERT INTO "events" VALUES(38,'2026-03-14T09:27:23.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',26,'ConversationResumed','alice','f84e60138ec64994','rest','{}','3500e5e8deb67c45fac9456ec7c930555bf1e3a1f10ee6d07c8ca6bc52105bb9','315f3212267775c0546a61d1f1677152d87b60efd4cb5edfc6f854e186625f3b');
INSERT INTO "events" VALUES(39,'2026-03-14T09:27:24.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',27,'ConversationResumed','alice','f84e60138ec64994','rest','{}','315f3212267775c0546a61d1f1677152d87b60efd4cb5edfc6f854e186625f3b','764dc2ce0b987e85df59e36c1a8bdefe85a6fb3b7985764ad1089cc7f8c65dae');
INSERT INTO "events" VALUES(40,'2026-03-14T09:27:25.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',28,'ConversationResumed','alice','f84e60138ec64994','rest','{}','764dc2ce0b987e85df59e36c1a8bdefe85a6fb3b7985764ad1089cc7f8c65dae','d7c948949246811a8ea8214ca6a2436b99b971c0a0d190cb918495289228ba7c');
INSERT INTO "events" VALUES(41,'2026-03-14T09:27:26.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',29,'ConversationResumed','alice','f84e60138ec64994','rest','{}','d7c948949246811a8ea8214ca6a2436b99b971c0a0d190cb918495289228ba7c','377cb0957aa224bca9e41a1be57af72c30b93fcedf808fcd2a87f982df1df26f');
INSERT INTO "events" VALUES(42,'2026-03-14T09:27:27.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',30,'ConversationResumed','alice','f84e60138ec64994','rest','{}','377cb0957aa224bca9e41a1be57af72c30b93fcedf808fcd2a87f982df1df26f','591f6c9f11caaf94695ee9c1932e848bef20ec1aefd3b8e79a6815c8c76ea577');
INSERT INTO "events" VALUES(43,'2026-03-14T09:27:28.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',31,'ConversationResumed','alice','f84e60138ec64994','rest','{}','591f6c9f11caaf94695ee9c1932e848bef20ec1aefd3b8e79a6815c8c76ea577','26c0b5a196c57458c5b4358efb86f4adf8ae49d32d769929e7cba693770b1912');
INSERT INTO "events" VALUES(44,'2026-03-14T09:27:29.000000Z','alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',32,'ConversationResumed','alice','f84e60138ec64994','rest','{}','26c0b5a196c57458c5b4358efb86f4adf8ae49d32d769929e7cba693770b1912','ce2463948c7c59caa38a526cbe9b1f101883790988d0cc8532ef14d80d3ef08e');
INSERT INTO "events" VALUES(45,'2026-03-14T09:27:30.000000Z','alice','c5f14fcf-2571-4b81-9238-9761c8b3a826',1,'ProjectCreated','alice','f84e60138ec64994','rest','{"name":null,"selection_status":"implicit","directory_mode":"managed","workdir_path":"projects/2026-03-14_17-27-30_c5f14fcf","request_digest":null}','ce2463948c7c59caa38a526cbe9b1f101883790988d0cc8532ef14d80d3ef08e','aa81ad688a0f094713c6376307cf0581c3c99dc45274f65ca45c802214c5040a');
INSERT INTO "events" VALUES(46,'2026-03-14T09:27:30.000000Z','alice','cad47f04-288e-4870-8907-f2a2b97f9611',1,'ConversationStarted','alice','f84e60138ec64994','rest','{"external_id":null,"agent_id":null,"title":null,"metadata":{},"internal":false,"parent_id":null,"depth":0,"runtime_scope_id":"cad47f04-288e-4870-8907-f2a2b97f9611","request_digest":null}','aa81ad688a0f094713c6376307cf0581c3c99dc45274f65ca45c802214c5040a','2cc745b87c0f207df7abce45750145b77895dee1081a22a511223dfe61c12dfc');
INSERT INTO "events" VALUES(47,'2026-03-14T09:27:30.000000Z','alice','cad47f04-288e-4870-8907-f2a2b97f9611',2,'ConversationBound','alice','f84e60138ec64994','rest','{"project_id":"c5f14fcf-2571-4b81-9238-9761c8b3a826"}','2cc745b87c0f207df7abce45750145b77895dee1081a22a511223dfe61c12dfc','eae391bb4aa3913b3195c39f83a742c4ee68ec1121783fce21353bbfe25fb452');
INSERT INTO "events" VALUES(48,'2026-03-14T09:27:31.000000Z','alice','d22ca040-27b2-4674-b93b-8413068490bc',1,'ProjectCreated','alice','f84e60138ec64994','rest','{"name":null,"selection_status":"implicit","directory_mode":"managed","workdir_path":"projects/2026-03-14_17-27-31_d22ca040","request_digest":null}','eae391bb4aa3913b3195c39f83a742c4ee68ec1121783fce21353bbfe25fb452','9e6527031617198ae0f9c189ca23d118ea5491e65cd04ca461d3cdff8fda0b45');
INSERT INTO "events" VALUES(49,'2026-03-14T09:27:31.000000Z','alice','7e9e2247-5a53-49bc-9d0b-d554e2000fdb',1,'ConversationStarted','alice','f84e60138ec64994','rest','{"external_id":null,"agent_id":null,"title":null,"metadata":{},"internal":false,"parent_id":null,"depth":0,"runtime_scope_id":"7e9e2247-5a53-49bc-9d0b-d554e2000fdb","request_digest":null}','9e6527031617198ae0f9c189ca23d118ea5491e65cd04ca461d3cdff8fda0b45','27dbff95de365355be46670a5b73007fc1451c18c09a3ec6eb1a5c0d92834ad2');
INSERT INTO "events" VALUES(50,'2026-03-14T09:27:31.000000Z','alice','7e9e2247-5a53-49bc-9d0b-d554e2000fdb',2,'ConversationBound','alice','f84e60138ec64994','rest','{"project_id":"d22ca040-27b2-4674-b93b-8413068490bc"}','27dbff95de365355be46670a5b73007fc1451c18c09a3ec6eb1a5c0d92834ad2','92be725ca5abd820b0e0533a4f799c1191e77523d077c41cfa82a519bacee6df');
INSERT INTO "events" VALUES(51,'2026-03-14T09:27:32.000000Z','alice','e3d7d66a-9d5f-4b52-ac1b-a7272d7b46ab',1,'ProjectCreated','alice','f84e60138ec64994','rest','{"name":null,"selection_status":"implicit","directory_mode":"managed","workdir_path":"projects/2026-03-14_17-27-32_e3d7d66a","request_digest":null}','92be725ca5abd820b0e0533a4f799c1191e77523d077c41cfa82a519bacee6df','6c64f161d69f7ed51759d2c1011288fb54d3ec345c4c6a75e30339d222f42c27');
INSERT INTO "events" VALUES(52,'2026-03-14T09:27:32.000000Z','alice','e364b8af-0977-46e3-9919-29bebe231598',1,'ConversationStarted','alice','f84e60138ec64994','rest','{"external_id":null,"agent_id":null,"title":null,"metadata":{},"internal":false,"parent_id":null,"depth":0,"runtime_scope_id":"e364b8af-0977-46e3-9919-29bebe231598","request_digest":null}','6c64f161d69f7ed51759d2c1011288fb54d3ec345c4c6a75e30339d222f42c27','2309c111ae93434c907f46f1a5b697ebe2afa33cca2a71fa88ddb364452149c7');
INSERT INTO "events" VALUES(53,'2026-03-14T09:27:32.000000Z','alice','e364b8af-0977-46e3-9919-29bebe231598',2,'ConversationBound','alice','f84e60138ec64994','rest','{"project_id":"e3d7d66a-9d5f-4b52-ac1b-a7272d7b46ab"}','2309c111ae93434c907f46f1a5b697ebe2afa33cca2a71fa88ddb364452149c7','b3f3401b71af990e4cc667a669a265a8b2a0bff1700c236b9af13045f3ea8b06');
INSERT INTO "events" VALUES(54,'2026-03-14T09:27:33.000000Z','alice','524fb391-af12-4995-9c9f-5a5b0d9e3545',1,'ProjectCreated','alice','f84e60138ec64994','rest','{"name":null,"selection_status":"implicit","directory_mode":"managed","workdir_path":"projects/2026-03-14_17-27-33_524fb391","request_digest":null}','b3f3401b71af990e4cc667a669a265a8b2a0bff1700c236b9af13045f3ea8b06','40f9ea1c02799a155a19e79d5560025aba8ddf4e1978581995e4564a36cabf38');
INSERT INTO "events" VALUES(55,'2026-03-14T09:27:33.000000Z','alice','f85f7150-ce36-42e0-87b1-136b562459e9',1,'ConversationStarted','alice','f84e60138ec64994','rest','{"external_id":null,"agent_id":null,"title":null,"metadata":{},"internal":false,"parent_id":null,"depth":0,"runtime_scope_id":"f85f7150-ce36-42e0-87b1-136b562459e9","request_digest":null}','40f9ea1c02799a155a19e79d5560025aba8ddf4e1978581995e4564a36cabf38','3ad7480a87d1fc9e35cf54510620907909bd44509f8e7e6be922eaa4a7e670f2');
INSERT INTO "events" VALUES(56,'2026-03-14T09:27:33.000000Z','alice','f85f7150-ce36-42e0-87b1-136b562459e9',2,'ConversationBound','alice','f84e60138ec64994','rest','{"project_id":"524fb391-af12-4995-9c9f-5a5b0d9e3545"}','3ad7480a87d1fc9e35cf54510620907909bd44509f8e7e6be922eaa4a7e670f2','d65d3a2804d96730c2038ab593970341e3ce5a3aaf653690fcfe5e6c10dc6e8f');
INSERT INTO "events" VALUES(57,'2026-03-14T09:27:34.000000Z','alice','d22ca040-27b2-4674-b93b-8413068490bc',2,'ProjectRelinked','alice','f84e60138ec64994','rest','{"workdir_path":"kept","previous_path":"projects/2026-03-14_17-27-31_d22ca040","directory_mode":"managed","cause":"move"}','d65d3a2804d96730c2038ab593970341e3ce5a3aaf653690fcfe5e6c10dc6e8f','9a15389b19eed96a219a087978b6c63e8ad7bf74f2a02dece0c888f2b89a3739');
INSERT INTO "events" VALUES(58,'2026-03-14T09:27:35.000000Z','alice','f85f7150-ce36-42e0-87b1-136b562459e9',3,'ConversationDeleted','alice','f84e60138ec64994','rest','{"with_parent":false}','9a15389b19eed96a219a087978b6c63e8ad7bf74f2a02dece0c888f2b89a3739','5c5ea9dcd993f1d464ad51bd494918da3246d7d94baaa5d8e006c845ea3f2b5f');
INSERT INTO "events" VALUES(59,'2026-03-15T09:27:35.000000Z','alice','524fb391-af12-4995-9c9f-5a5b0d9e3545',2,'ProjectDirectoryReclaimed','operator',NULL,'cli','{"workdir_path":"projects/2026-03-14_17-27-33_524fb391"}','5c5ea9dcd993f1d464ad51bd494918da3246d7d94baaa5d8e006c845ea3f2b5f','d2c9f46b28f798885ea287fc9c70ce8637eeca772d24e92d021e00f2a59397c8');
INSERT INTO "events" VALUES(60,'2026-03-15T09:27:35.000000Z','alice','cad47f04-288e-4870-8907-f2a2b97f9611',3,'ConversationImported','workstead',NULL,'system','{"source":"yuxi","created_at":"2025-01-02T03:04:05.000000Z","updated_at":null,"originals":{"metadata":"[1]"}}','d2c9f46b28f798885ea287fc9c70ce8637eeca772d24e92d021e00f2a59397c8','dfa2b4719eb9b40f14b6408ff276ab40a79261a9240b114e51492aeb6999bb91');
INSERT INTO "events" VALUES(61,'2026-03-15T09:27:36.000000Z','alice','c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a',1,'KnowledgeBaseCreated','alice','f84e60138ec64994','rest','{"name":"handbook","title":"手册","request_digest":"68ae3738bdbffd04ab2cd58d612e570958f6c4544d9edc7df94150ec6f7997e5"}','dfa2b4719eb9b40f14b6408ff276ab40a79261a9240b114e51492aeb6999bb91','8b1a719af8b5f6111787adcafa7ae2991481baf0c3c292af19ccdf2cbe026445');
INSERT INTO "events" VALUES(62,'2026-03-15T09:27:37.000000Z','alice','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed',1,'DocumentAdded','alice','f84e60138ec64994','rest','{"base_id":"c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a","scope":"global","filename":"报销.csv","original":{"hash":"70eb7ac1fb7435c9d75b7fedf28d4a3b8ead51cf7f7ebd1c9a8d41fac252747c","size":21},"charset":null,"text":{"hash":"5049659c2e3c4a0a488f231bc3068f48d91f2dc85e85dc21c10a448265604654","size":45}}','8b1a719af8b5f6111787adcafa7ae2991481baf0c3c292af19ccdf2cbe026445','893339f35e5783dd47d923f0b699030c283db8e9e451a6aec344331bff06870e');
INSERT INTO "events" VALUES(63,'2026-03-15T09:27:38.000000Z','alice','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed',2,'DocumentReplaced','alice','f84e60138ec64994','rest','{"original":{"hash":"75b51af77f2df6d834fd16c405f308ad61ed547b6445e1261f32b9736818e37c","size":21},"charset":"utf-8","text":{"hash":"7f430b9b7bb6b4e21578d9ea275c1662488bc413fc5f7ba3c6c10427fae20315","size":45}}','893339f35e5783dd47d923f0b699030c283db8e9e451a6aec344331bff06870e','477963a1f7148e348589b1811e08833c5379a2c144967392484f62bc0875d4aa');
INSERT INTO "events" VALUES(64,'2026-03-15T09:27:39.000000Z','alice','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed',3,'DocumentTrashed','alice','f84e60138ec64994','rest','{}','477963a1f7148e348589b1811e08833c5379a2c144967392484f62bc0875d4aa','4fe5481157d2ded95c936f2817bc997d090fca68a214bd3ab209e095d733069e');
INSERT INTO "events" VALUES(65,'2026-03-15T09:27:40.000000Z','alice','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed',4,'DocumentRestored','alice','f84e60138ec64994','rest','{"filename":"limits.csv"}','4fe5481157d2ded95c936f2817bc997d090fca68a214bd3ab209e095d733069e','4875d9081d73f75e832adbd155d8e1390933eac6ebe3767e1c90433a752667e9');
INSERT INTO "events" VALUES(66,'2026-03-15T09:27:41.000000Z','alice','4e35dcb2-c003-432a-bbbc-6a0fbdcfb612',1,'DocumentAdded','alice','f84e60138ec64994','rest','{"base_id":"c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a","scope":"global","filename":"old.md","original":{"hash":"d09efe58b338f5e8e5420375c0a57588c7b464a7feae9e129e6679296379b5b7","size":19},"charset":null,"text":{"hash":"d09efe58b338f5e8e5420375c0a57588c7b464a7feae9e129e6679296379b5b7","size":19}}','4875d9081d73f75e832adbd155d8e1390933eac6ebe3767e1c90433a752667e9','4ca810158af56538bc03abe34caeea9b0f735495a2580f86e87b92fa7b9b1d0d');
INSERT INTO "events" VALUES(67,'2026-03-15T09:27:42.000000Z','alice','4e35dcb2-c003-432a-bbbc-6a0fbdcfb612',2,'DocumentTrashed','alice','f84e60138ec64994','rest','{}','4ca810158af56538bc03abe34caeea9b0f735495a2580f86e87b92fa7b9b1d0d','975f1cc404cbb90fc3faf689c1ad37c55665dd6b9e79b7fad9731770a9c07453');
INSERT INTO "events" VALUES(68,'2026-03-15T09:27:43.000000Z','alice','0419615b-c6e1-4acc-aaac-e2f46711c616',1,'DocumentAdded','alice','f84e60138ec64994','rest','{"base_id":"c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a","scope":"global","filename":"secret.md","original":{"hash":"f0a37cb51a47c4b7031cf08de3e096f4a336012e42af18a7d7aa5633c713e51f","size":17},"charset":null,"text":{"hash":"f0a37cb51a47c4b7031cf08de3e096f4a336012e42af18a7d7aa5633c713e51f","size":17}}','975f1cc404cbb90fc3faf689c1ad37c55665dd6b9e79b7fad9731770a9c07453','ee8e47a5eb8ae315dc9bee374b24acf134b79cebb468729e720f452ea1e4ef34');
INSERT INTO "events" VALUES(69,'2026-03-15T09:27:44.000000Z','alice','0419615b-c6e1-4acc-aaac-e2f46711c616',2,'DocumentTrashed','alice','f84e60138ec64994','rest','{}','ee8e47a5eb8ae315dc9bee374b24acf134b79cebb468729e720f452ea1e4ef34','97f9caf80ec50ee5647d0384b8588476bdef9cd08266edab60309764c4e52854');
INSERT INTO "events" VALUES(70,'2026-03-15T09:27:45.000000Z','alice','0419615b-c6e1-4acc-aaac-e2f46711c616',3,'DocumentPurged','alice','f84e60138ec64994','rest','{}','97f9caf80ec50ee5647d0384b8588476bdef9cd08266edab60309764c4e52854','8974e8741f32fd3c879bb36967d442b6d8189f6045c6eaf898480d660e3d64cf');
INSERT INTO "events" VALUES(71,'2026-03-15T09:27:46.000000Z','alice','7ed3b79e-8f51-4376-9be7-81639ca2306d',1,'DocumentAdded','alice','f84e60138ec64994','rest','{"base_id":"c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a","scope":"3ee24357-5512-4eb0-8db8-36b8afeb9077","filename":"policy.md","original":{"hash":"4bf50cfa239731f748075585adf3d56de18ec27c07b07d7faab81a8c7f4f992a","size":23},"charset":null,"text":{"hash":"4bf50cfa239731f748075585adf3d56de18ec27c07b07d7faab81a8c7f4f992a","size":23}}','8974e8741f32fd3c879bb36967d442b6d8189f6045c6eaf898480d660e3d64cf','ca0203337c1452daa40b583b490c3329973f498d53a7ad66ca1c7eac18c5d5c4');
INSERT INTO "events" VALUES(72,'2026-03-15T09:27:47.000000Z','alice','7ed3b79e-8f51-4376-9be7-81639ca2306d',2,'DocumentEdited','alice','f84e60138ec64994','rest','{"text":{"hash":"95a0a3c35c9759b08607445a1749f4900c4bd19aab9f7f6284db5932ee74d171","size":73}}','ca0203337c1452daa40b583b490c3329973f498d53a7ad66ca1c7eac18c5d5c4','d394b82c4abd56027e90789f9c0cad3fe1a32cf42f48fa90ccc7359c84a6b107');
INSERT INTO "events" VALUES(73,'2026-03-15T09:27:48.000000Z','alice','7ed3b79e-8f51-4376-9be7-81639ca2306d',3,'DocumentLocked','alice','f84e60138ec64994','rest','{}','d394b82c4abd56027e90789f9c0cad3fe1a32cf42f48fa90ccc7359c84a6b107','f26dcea47f944232ddc79b9a986236eece2fa5dcc9fccb880d3b14fe01e008de');
INSERT INTO "events" VALUES(74,'2026-03-15T09:27:49.000000Z','alice','7ed3b79e-8f51-4376-9be7-81639ca2306d',4,'DocumentEditSetAside','filesystem',NULL,'system','{"text":{"hash":"96e630e883c14d4d4609bfe4677e4217afb4ac07b0450e4f2b3e28fa1b716450","size":17}}','f26dcea47f944232ddc79b9a986236eece2fa5dcc9fccb880d3b14fe01e008de','130774372ae795b2fce2eb0a3b9f6ae4df3aca254ca5af8402c0c51d78a00b69');
INSERT INTO "events" VALUES(75,'2026-03-15T09:27:50.000000Z','alice','7ed3b79e-8f51-4376-9be7-81639ca2306d',5,'DocumentUnlocked','alice','f84e60138ec64994','rest','{}','130774372ae795b2fce2eb0a3b9f6ae4df3aca254ca5af8402c0c51d78a00b69','c3c9dd86d0cd99286da2a6d95cd8edfb0348b64cb871b88118ceb777eaf20974');
INSERT INTO "events" VALUES(76,'2026-03-15T09:27:51.000000Z','alice','e971a008-89b1-428d-96be-05d570b85162',1,'KnowledgeBaseCreated','alice','f84e60138ec64994','rest','{"name":"scrap","title":null,"request_digest":null}','c3c9dd86d0cd99286da2a6d95cd8edfb0348b64cb871b88118ceb777eaf20974','8bfccc56e9dc5a32c9733d56bd95025c01bb3e1ea3e1950a5490852764fd466c');
INSERT INTO "events" VALUES(77,'2026-03-15T09:27:52.000000Z','alice','e971a008-89b1-428d-96be-05d570b85162',2,'KnowledgeBaseDeleted','alice','f84e60138ec64994','rest','{}','8bfccc56e9dc5a32c9733d56bd95025c01bb3e1ea3e1950a5490852764fd466c','12a05e270c6e211ee296b79f9aa0e423519116490aee72fcfdab0c037712e374');
INSERT INTO "events" VALUES(78,'2026-03-15T09:27:52.000000Z','alice','5JDR94T7S0YPJDG3EBT3A0HS06',1,'CheckoutRecorded','workstead',NULL,'system','{"path":"/code/app"}','12a05e270c6e211ee296b79f9aa0e423519116490aee72fcfdab0c037712e374','fcbd5b7810bdc4ee0e270cab571ae86c1a011ad80b98d9e13678bf9e287f7f9c');
INSERT INTO "events" VALUES(79,'2026-03-15T09:27:52.000000Z','alice','5JDR94T7S0YPJDG3EBT3A0HS06',2,'CheckoutRelinked','workstead',NULL,'system','{"path":"/code/web","previous_path":"/code/app"}','fcbd5b7810bdc4ee0e270cab571ae86c1a011ad80b98d9e13678bf9e287f7f9c','69c0a4a78aa01744268839aa92d777e69f54492d9486c60c36b4055e73da64ec');
INSERT INTO "events" VALUES(80,'2026-03-15T09:27:53.000000Z','alice','de5aca89-ccbd-4256-ac36-7314eb03a8fd',1,'DocumentAdded','alice','f84e60138ec64994','rest','{"base_id":"c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a","scope":"5JDR94T7S0YPJDG3EBT3A0HS06","filename":"build.md","original":{"hash":"e5bc7016bb094a2f38beb0149e3b156ddfc38fa1a0111f63455ff8456bbe55da","size":10},"charset":null,"text":{"hash":"e5bc7016bb094a2f38beb0149e3b156ddfc38fa1a0111f63455ff8456bbe55da","size":10}}','69c0a4a78aa01744268839aa92d777e69f54492d9486c60c36b4055e73da64ec','b9dbe90b61b69c997bcdc38371fe36334a15feb5b2f216aafc46d84b152a05b1');
INSERT INTO "events" VALUES(84,'2026-03-15T09:27:55.000000Z','张三@example.com','3bbfe818-711c-473f-840f-529e4dc8a30b',1,'ProjectCreated','service:384eab8d0ae8a55b','384eab8d0ae8a55b','rest','{"name":null,"selection_status":"implicit","directory_mode":"managed","workdir_path":"projects/2026-03-15_17-27-55_3bbfe818","request_digest":null}','ce6d0c5c4e41a4281882051e59450ceec9ff0ba5685d8da3d7ce106d7b129413','c5ea59b5b5ce0cd1c5c2ea8a0a78aea18f777146f41de9ff16390046cfb77167');
INSERT INTO "events" VALUES(85,'2026-03-15T09:27:55.000000Z','张三@example.com','36fd1c53-d4f3-4e1d-b1df-3860f1172541',1,'ConversationStarted','service:384eab8d0ae8a55b','384eab8d0ae8a55b','rest','{"external_id":null,"agent_id":null,"title":"Hello","metadata":{},"internal":false,"parent_id":null,"depth":0,"runtime_scope_id":"36fd1c53-d4f3-4e1d-b1df-3860f1172541","request_digest":null}','c5ea59b5b5ce0cd1c5c2ea8a0a78aea18f777146f41de9ff16390046cfb77167','bfca9d5213abeb4f0e525cc7cfedd52b41ff5ec46bbdd34db6682056c62f4c8c');
INSERT INTO "events" VALUES(86,'2026-03-15T09:27:55.000000Z','张三@example.com','36fd1c53-d4f3-4e1d-b1df-3860f1172541',2,'ConversationBound','service:384eab8d0ae8a55b','384eab8d0ae8a55b','rest','{"project_id":"3bbfe818-711c-473f-840f-529e4dc8a30b"}','bfca9d5213abeb4f0e525cc7cfedd52b41ff5ec46bbdd34db6682056c62f4c8c','a3ab651f68828ea1ea5f5b7de8b7a824b24bcfcdc750a7cfc9d55437da6d778c');
CREATE TABLE fingerprints (
        uid TEXT NOT NULL,
        project_id TEXT NOT NULL,
        directory TEXT NOT NULL,
        root TEXT NOT NULL,
        PRIMARY KEY (uid, project_id)
    );
INSERT INTO "fingerprints" VALUES('alice','3ee24357-5512-4eb0-8db8-36b8afeb9077','2326770:1798740257.784753078:0cd8fbb800000000','2326769:1798740257.576753088:30cbbade00000000');
INSERT INTO "fingerprints" VALUES('alice','fcb2e001-97d7-565b-8866-36b794a7db93','2326785:1798740257.580753088:a0dc77dd00000000','2326769:1798740257.576753088:30cbbade00000000');
CREATE TABLE followers (name TEXT PRIMARY KEY, position INTEGER NOT NULL);
INSERT INTO "followers" VALUES('materializer',86);
CREATE TABLE log_head (position INTEGER NOT NULL, time TEXT NOT NULL);
INSERT INTO "log_head" VALUES(86,'2026-03-15T09:27:55.000000Z');
CREATE TABLE migrations (version INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
CREATE TABLE moves (
        uid TEXT PRIMARY KEY,
        source TEXT NOT NULL,
        target TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        position INTEGER NOT NULL,
        actor TEXT NOT NULL,
        credential TEXT,
        interface TEXT NOT NULL
    );
CREATE TABLE parked (
        follower TEXT NOT NULL,
        uid TEXT NOT NULL,
        position INTEGER NOT NULL,
        reason TEXT NOT NULL,
        PRIMARY KEY (follower, uid)
    );
CREATE TABLE projections (name TEXT PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO "projections" VALUES('projects',1);
INSERT INTO "projections" VALUES('conversations',1);
INSERT INTO "projections" VALUES('history',1);
INSERT INTO "projections" VALUES('visibility',1);
INSERT INTO "projections" VALUES('knowledge_bases',1);
INSERT INTO "projections" VALUES('documents',1);
INSERT INTO "projections" VALUES('versions',1);
INSERT INTO "projections" VALUES('checkouts',1);
CREATE TABLE search_blocks (
        uid TEXT NOT NULL,
        id INTEGER NOT NULL,
        shelf INTEGER NOT NULL,
        document_id TEXT NOT NULL,
        text_hash TEXT NOT NULL,
        number INTEGER NOT NULL,
        is_last INTEGER NOT NULL,
        passages INTEGER NOT NULL,
        length INTEGER NOT NULL,
        model TEXT NOT NULL,
        spans BLOB NOT NULL,
        terms BLOB NOT NULL,
        vectors BLOB,
        PRIMARY KEY (uid, id)
    );
INSERT INTO "search_blocks" VALUES('alice',-4487882969291253735,-5660134196072791197,'63cdf846-e0e2-4b81-95e2-ac84a5aaeeed','7f430b9b7bb6b4e21578d9ea275c1662488bc413fc5f7ba3c6c10427fae20315',0,1,1,4,'',X'000000002C0000000000000000000000',X'D8F8D8FF3CAB8A843869DAA32E7A1A2C1E1E51A450D212C6ADD4B6067B50EB24',NULL);
INSERT INTO "search_blocks" VALUES('alice',1377574783292584498,-3490253812303223629,'7ed3b79e-8f51-4376-9be7-81639ca2306d','95a0a3c35c9759b08607445a1749f4900c4bd19aab9f7f6284db5932ee74d171',0,1,1,21,'',X'00000000480000000200000009000000',X'D9ADB98C53FC6C722E3A97906CABDA5ED7E9B4DCF63A8F33504356B051D0C1E7921C8002D669ED2CE49BC819A4684969516BB1EE2C2662256B40C6ACA43CC56A3D9B6059FA1B76811F8FDB37B739CEA757BE820E943E09A44F917EB412B5192D49AD3B78F6FEDBF01B3BC2C0F962448858843CCA3114D5D636C78CA48CFB609E30D020A1D80E88B68CB37952A7A741B1464CB1D4E0DC0AF0D45B19C1E3F0B99B',NULL);
INSERT INTO "search_blocks" VALUES('alice',-1744303406534880385,-5353088531772245153,'de5aca89-ccbd-4256-ac36-7314eb03a8fd','e5bc7016bb094a2f38beb0149e3b156ddfc38fa1a0111f63455ff8456bbe55da',0,1,1,2,'',X'00000000090000000000000000000000',X'9583C647490D4BFBB9E8A30A3A347ACB',NULL);
CREATE TABLE search_postings (
        uid TEXT NOT NULL,
        shelf INTEGER NOT NULL,
        term INTEGER NOT NULL,
        block INTEGER NOT NULL,
        occurrences BLOB NOT NULL,
        PRIMARY KEY (uid, shelf, term, block)
    ) WITHOUT ROWID;
INSERT INTO "search_postings" VALUES('alice',-5660134196072791197,-8896109835438196520,-4487882969291253735,X'000001000400');
INSERT INTO "search_postings" VALUES('alice',-5660134196072791197,-4174042660823032290,-4487882969291253735,X'000001000400');
INSERT INTO "search_postings" VALUES('alice',-5660134196072791197,2660308494216254637,-4487882969291253735,X'000001000400');
INSERT INTO "search_postings" VALUES('alice',-5660134196072791197,3177986827799390520,-4487882969291253735,X'000001000400');
INSERT INTO "search_postings" VALUES('alice',-5353088531772245153,-3784655112960218951,-1744303406534880385,X'000001000200');
INSERT INTO "search_postings" VALUES('alice',-5353088531772245153,-339162738548374635,-1744303406534880385,X'000001000200');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-9118069633509713091,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-8627662161314694373,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-7225479266151343148,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-7034346036478032074,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-6626696571079442857,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-6355078565094256865,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-5674069718425029748,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-5293965038395011024,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-2966442575474686888,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-1746886131173670064,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-1149863896640566202,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,-1090998150174626487,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,2693757501545999185,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,3237360075035122834,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,3249827698066755919,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,3715253049543158231,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,6834963867258796590,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,7586710101298813924,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,7693622216403337323,1377574783292584498,X'000001001500');
INSERT INTO "search_postings" VALUES('alice',-3490253812303223629,8245242453581999577,1377574783292584498,X'000002001500');
CREATE TABLE snapshots (
        uid TEXT NOT NULL,
        subject TEXT NOT NULL,
        version INTEGER NOT NULL,
        state TEXT NOT NULL,
        PRIMARY KEY (uid, subject)
    );
INSERT INTO "snapshots" VALUES('alice','22cda36b-97c1-524a-bfd1-f3af82d2d711',32,'{"title":null,"metadata":{"n":1.5},"parent_id":null,"depth":0,"runtime_scope_id":"22cda36b-97c1-524a-bfd1-f3af82d2d711","project_id":"3ee24357-5512-4eb0-8db8-36b8afeb9077","pinned":false,"archived":false,"deleted":false,"deleted_with_parent":false}');
CREATE TABLE tokens (
        id TEXT PRIMARY KEY,
        digest TEXT NOT NULL UNIQUE,
        role TEXT NOT NULL,
        uid TEXT,
        name TEXT,
        issued_by TEXT,
        created_at TEXT NOT NULL,
        expires_at TEXT,
        revoked_at TEXT
    );
INSERT INTO "tokens" VALUES('f84e60138ec64994','419e663f4acb3821fb0e63bac5d299c41703441c9687276d9bf4e1a5e7c5b57f','user','alice',NULL,NULL,'2026-03-14T09:26:53.000000Z',NULL,NULL);
INSERT INTO "tokens" VALUES('384eab8d0ae8a55b','b7f91000881a76ee4ba3d6d4d53316d90661f64d6c48b69bc2d847b054b6c42f','service',NULL,NULL,NULL,'2026-03-15T09:27:54.000000Z',NULL,NULL);
INSERT INTO "tokens" VALUES('e0e42268de0f430a','57c25a5e8e295d9edc89304e0f3f5a2687e79c6ba2213ffe50ef131cae35d7a8','auditor',NULL,NULL,NULL,'2026-03-15T09:27:54.000000Z',NULL,NULL);
INSERT INTO "tokens" VALUES('758083955ad338ff','7f5adb93a6a97b982abbfbeb9839cd408a6cedc36346cb23d5827c9fc3a66ae1','agent','张三@example.com',NULL,'384eab8d0ae8a55b','2026-03-15T09:27:56.000000Z','2026-03-15T10:27:56.000000Z',NULL);
INSERT INTO "tokens" VALUES('be42cfa3493c8d9b','200d138c4487e0956de5da4e916f4680ed4454ef3d0a59bd6d0e9480f95ff80d','agent','张三@example.com',NULL,'384eab8d0ae8a55b','2026-03-15T09:27:57.000000Z','2026-03-15T10:27:57.000000Z','2026-03-15T09:27:58.000000Z');
INSERT INTO "tokens" VALUES('dc8ec61114c7c48d','fe06cb38f008c3fb2983fb544a891dab11389d2f328de0846b36fd231918e7b0','user','alice',NULL,NULL,'2026-03-15T09:27:58.000000Z','2026-03-15T09:27:59.000000Z',NULL);
CREATE TABLE view_checkouts (uid TEXT NOT NULL, id TEXT NOT NULL, 
        path TEXT NOT NULL,
        position INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        version INTEGER NOT NULL
    , PRIMARY KEY (uid, id));
INSERT INTO "view_checkouts" VALUES('alice','5JDR94T7S0YPJDG3EBT3A0HS06','/code/web',79,'2026-03-15T09:27:52.000000Z',2);
CREATE TABLE view_conversations (uid TEXT NOT NULL, id TEXT NOT NULL, 
        project_id TEXT NOT NULL,
        parent_id TEXT,
        runtime_scope_id TEXT NOT NULL,
        external_id TEXT,
        agent_id TEXT,
        title TEXT,
        folded_title TEXT NOT NULL,
        metadata TEXT NOT NULL,
        internal INTEGER NOT NULL,
        kind TEXT NOT NULL,
        pinned INTEGER NOT NULL,
        archived INTEGER NOT NULL,
        deleted_at TEXT,
        status TEXT NOT NULL,
        request_digest TEXT,
        active_at TEXT NOT NULL,
        active_position INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        updated_at TEXT NOT NULL,
        version INTEGER NOT NULL,
        FOREIGN KEY (project_id, uid) REFERENCES view_projects (id, uid)
    , PRIMARY KEY (uid, id));
INSERT INTO "view_conversations" VALUES('alice','22cda36b-97c1-524a-bfd1-f3af82d2d711','3ee24357-5512-4eb0-8db8-36b8afeb9077',NULL,'22cda36b-97c1-524a-bfd1-f3af82d2d711','thread-1','writer',NULL,'','{"n":1.5}',0,'main',0,0,NULL,'active','eea38002642e12e49dc66d1727c6ea1e1748e80ab6382121407603704ee72284','2026-03-14T09:27:29.000000Z',44,'2026-03-14T09:27:02.000000Z','2026-03-14T09:27:29.000000Z',32);
INSERT INTO "view_conversations" VALUES('alice','0478ed2f-1679-4869-93d3-dc8c77f668c6','3ee24357-5512-4eb0-8db8-36b8afeb9077','22cda36b-97c1-524a-bfd1-f3af82d2d711','22cda36b-97c1-524a-bfd1-f3af82d2d711',NULL,NULL,NULL,'','{}',1,'subagent',0,0,NULL,'active',NULL,'2026-03-14T09:27:03.000000Z',12,'2026-03-14T09:27:03.000000Z','2026-03-14T09:27:07.000000Z',4);
INSERT INTO "view_conversations" VALUES('alice','cad47f04-288e-4870-8907-f2a2b97f9611','c5f14fcf-2571-4b81-9238-9761c8b3a826',NULL,'cad47f04-288e-4870-8907-f2a2b97f9611',NULL,NULL,NULL,'','{}',0,'main',0,0,NULL,'active',NULL,'2025-01-02T03:04:05.000000Z',47,'2025-01-02T03:04:05.000000Z','2025-01-02T03:04:05.000000Z',3);
INSERT INTO "view_conversations" VALUES('alice','7e9e2247-5a53-49bc-9d0b-d554e2000fdb','d22ca040-27b2-4674-b93b-8413068490bc',NULL,'7e9e2247-5a53-49bc-9d0b-d554e2000fdb',NULL,NULL,NULL,'','{}',0,'main',0,0,NULL,'active',NULL,'2026-03-14T09:27:31.000000Z',50,'2026-03-14T09:27:31.000000Z','2026-03-14T09:27:31.000000Z',2);
INSERT INTO "view_conversations" VALUES('alice','e364b8af-0977-46e3-9919-29bebe231598','e3d7d66a-9d5f-4b52-ac1b-a7272d7b46ab',NULL,'e364b8af-0977-46e3-9919-29bebe231598',NULL,NULL,NULL,'','{}',0,'main',0,0,NULL,'active',NULL,'2026-03-14T09:27:32.000000Z',53,'2026-03-14T09:27:32.000000Z','2026-03-14T09:27:32.000000Z',2);
INSERT INTO "view_conversations" VALUES('alice','f85f7150-ce36-42e0-87b1-136b562459e9','524fb391-af12-4995-9c9f-5a5b0d9e3545',NULL,'f85f7150-ce36-42e0-87b1-136b562459e9',NULL,NULL,NULL,'','{}',0,'main',0,0,'2026-03-14T09:27:35.000000Z','deleted',NULL,'2026-03-14T09:27:33.000000Z',56,'2026-03-14T09:27:33.000000Z','2026-03-14T09:27:35.000000Z',3);
INSERT INTO "view_conversations" VALUES('张三@example.com','36fd1c53-d4f3-4e1d-b1df-3860f1172541','3bbfe818-711c-473f-840f-529e4dc8a30b',NULL,'36fd1c53-d4f3-4e1d-b1df-3860f1172541',NULL,NULL,'Hello','hello','{}',0,'main',0,0,NULL,'active',NULL,'2026-03-15T09:27:55.000000Z',86,'2026-03-15T09:27:55.000000Z','2026-03-15T09:27:55.000000Z',2);
CREATE TABLE view_documents (uid TEXT NOT NULL, id TEXT NOT NULL, 
        base_id TEXT NOT NULL,
        knowledge_base TEXT NOT NULL,
        project_id TEXT NOT NULL,
        filename TEXT NOT NULL,
        filename_key TEXT NOT NULL,
        status TEXT NOT NULL,
        source_mode TEXT NOT NULL,
        locked INTEGER NOT NULL,
        size INTEGER NOT NULL,
        original_hash TEXT NOT NULL,
        original_size INTEGER NOT NULL,
        suffix TEXT NOT NULL,
        charset TEXT,
        text_hash TEXT NOT NULL,
        position INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        updated_at TEXT NOT NULL,
        deleted_at TEXT,
        version INTEGER NOT NULL,
        FOREIGN KEY (base_id, uid) REFERENCES view_knowledge_bases (id, uid)
    , PRIMARY KEY (uid, id));
INSERT INTO "view_documents" VALUES('alice','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed','c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a','handbook','global','limits.csv','ae0103b8dcc77d4befa55401f56a9831','live','converted',0,21,'75b51af77f2df6d834fd16c405f308ad61ed547b6445e1261f32b9736818e37c',21,'csv','utf-8','7f430b9b7bb6b4e21578d9ea275c1662488bc413fc5f7ba3c6c10427fae20315',62,'2026-03-15T09:27:37.000000Z','2026-03-15T09:27:40.000000Z',NULL,4);
INSERT INTO "view_documents" VALUES('alice','4e35dcb2-c003-432a-bbbc-6a0fbdcfb612','c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a','handbook','global','old.md','1bd10d138f63b3d5d48b09ae3b5a0d53','trashed','converted',0,19,'d09efe58b338f5e8e5420375c0a57588c7b464a7feae9e129e6679296379b5b7',19,'md',NULL,'d09efe58b338f5e8e5420375c0a57588c7b464a7feae9e129e6679296379b5b7',66,'2026-03-15T09:27:41.000000Z','2026-03-15T09:27:42.000000Z','2026-03-15T09:27:42.000000Z',2);
INSERT INTO "view_documents" VALUES('alice','0419615b-c6e1-4acc-aaac-e2f46711c616','c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a','handbook','global','secret.md','18ffe610f0cd6a331f155e9c65a2b13c','purged','converted',0,17,'f0a37cb51a47c4b7031cf08de3e096f4a336012e42af18a7d7aa5633c713e51f',17,'md',NULL,'f0a37cb51a47c4b7031cf08de3e096f4a336012e42af18a7d7aa5633c713e51f',68,'2026-03-15T09:27:43.000000Z','2026-03-15T09:27:45.000000Z','2026-03-15T09:27:44.000000Z',3);
INSERT INTO "view_documents" VALUES('alice','7ed3b79e-8f51-4376-9be7-81639ca2306d','c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a','handbook','3ee24357-5512-4eb0-8db8-36b8afeb9077','policy.md','0fd672a4e90934de154f1a5dbaa52e36','live','edited',0,73,'4bf50cfa239731f748075585adf3d56de18ec27c07b07d7faab81a8c7f4f992a',23,'md',NULL,'95a0a3c35c9759b08607445a1749f4900c4bd19aab9f7f6284db5932ee74d171',71,'2026-03-15T09:27:46.000000Z','2026-03-15T09:27:50.000000Z',NULL,5);
INSERT INTO "view_documents" VALUES('alice','de5aca89-ccbd-4256-ac36-7314eb03a8fd','c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a','handbook','5JDR94T7S0YPJDG3EBT3A0HS06','build.md','3c34e28ba175fcff03af4c88ed29fbde','live','converted',0,10,'e5bc7016bb094a2f38beb0149e3b156ddfc38fa1a0111f63455ff8456bbe55da',10,'md',NULL,'e5bc7016bb094a2f38beb0149e3b156ddfc38fa1a0111f63455ff8456bbe55da',80,'2026-03-15T09:27:53.000000Z','2026-03-15T09:27:53.000000Z',NULL,1);
CREATE TABLE view_history (uid TEXT NOT NULL, id TEXT NOT NULL, conversation_id TEXT, active_at TEXT NOT NULL, active_position INTEGER NOT NULL, PRIMARY KEY (uid, id));
INSERT INTO "view_history" VALUES('alice','3ee24357-5512-4eb0-8db8-36b8afeb9077','22cda36b-97c1-524a-bfd1-f3af82d2d711','2026-03-14T09:27:29.000000Z',44);
INSERT INTO "view_history" VALUES('alice','fcb2e001-97d7-565b-8866-36b794a7db93',NULL,'',0);
INSERT INTO "view_history" VALUES('alice','c5f14fcf-2571-4b81-9238-9761c8b3a826','cad47f04-288e-4870-8907-f2a2b97f9611','2025-01-02T03:04:05.000000Z',47);
INSERT INTO "view_history" VALUES('alice','d22ca040-27b2-4674-b93b-8413068490bc','7e9e2247-5a53-49bc-9d0b-d554e2000fdb','2026-03-14T09:27:31.000000Z',50);
INSERT INTO "view_history" VALUES('alice','e3d7d66a-9d5f-4b52-ac1b-a7272d7b46ab','e364b8af-0977-46e3-9919-29bebe231598','2026-03-14T09:27:32.000000Z',53);
INSERT INTO "view_history" VALUES('alice','524fb391-af12-4995-9c9f-5a5b0d9e3545',NULL,'',0);
INSERT INTO "view_history" VALUES('张三@example.com','3bbfe818-711c-473f-840f-529e4dc8a30b','36fd1c53-d4f3-4e1d-b1df-3860f1172541','2026-03-15T09:27:55.000000Z',86);
CREATE TABLE view_knowledge_bases (uid TEXT NOT NULL, id TEXT NOT NULL, 
        name TEXT NOT NULL,
        title TEXT,
        status TEXT NOT NULL,
        request_digest TEXT,
        position INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        updated_at TEXT NOT NULL,
        version INTEGER NOT NULL
    , PRIMARY KEY (uid, id));
INSERT INTO "view_knowledge_bases" VALUES('alice','c6ffbb02-5c7f-5b70-bb79-bb6454a89c3a','handbook','手册','active','68ae3738bdbffd04ab2cd58d612e570958f6c4544d9edc7df94150ec6f7997e5',61,'2026-03-15T09:27:36.000000Z','2026-03-15T09:27:36.000000Z',1);
INSERT INTO "view_knowledge_bases" VALUES('alice','e971a008-89b1-428d-96be-05d570b85162','scrap',NULL,'deleted',NULL,76,'2026-03-15T09:27:51.000000Z','2026-03-15T09:27:52.000000Z',2);
CREATE TABLE view_projects (uid TEXT NOT NULL, id TEXT NOT NULL, 
        name TEXT,
        folded_name TEXT NOT NULL,
        instructions TEXT NOT NULL,
        selection_status TEXT NOT NULL,
        directory_mode TEXT NOT NULL,
        workdir_path TEXT NOT NULL,
        path_key TEXT NOT NULL,
        reclaimed INTEGER NOT NULL,
        status TEXT NOT NULL,
        conversation_count INTEGER NOT NULL,
        request_digest TEXT,
        position INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        updated_at TEXT NOT NULL,
        version INTEGER NOT NULL
    , PRIMARY KEY (uid, id));
INSERT INTO "view_projects" VALUES('alice','3ee24357-5512-4eb0-8db8-36b8afeb9077','合同','合同','Be brief.
','selectable','linked','projects/合同','projects/合同/',0,'active',1,NULL,1,'2026-03-14T09:26:54.000000Z','2026-03-14T09:26:59.000000Z',6);
INSERT INTO "view_projects" VALUES('alice','fcb2e001-97d7-565b-8866-36b794a7db93','B','b','','selectable','linked','drafts','drafts/',0,'deleted',0,'f09158f100bb5ff663ee2c5b63e5e76c2dd46d31c1f49cd7ff7cb9d0d9053e8a',7,'2026-03-14T09:27:00.000000Z','2026-03-14T09:27:01.000000Z',2);
INSERT INTO "view_projects" VALUES('alice','c5f14fcf-2571-4b81-9238-9761c8b3a826',NULL,'','','implicit','managed','projects/2026-03-14_17-27-30_c5f14fcf','projects/2026-03-14_17-27-30_c5f14fcf/',0,'active',1,NULL,45,'2026-03-14T09:27:30.000000Z','2026-03-14T09:27:30.000000Z',1);
INSERT INTO "view_projects" VALUES('alice','d22ca040-27b2-4674-b93b-8413068490bc',NULL,'','','implicit','managed','kept','kept/',0,'active',1,NULL,48,'2026-03-14T09:27:31.000000Z','2026-03-14T09:27:34.000000Z',2);
INSERT INTO "view_projects" VALUES('alice','e3d7d66a-9d5f-4b52-ac1b-a7272d7b46ab',NULL,'','','implicit','managed','projects/2026-03-14_17-27-32_e3d7d66a','projects/2026-03-14_17-27-32_e3d7d66a/',0,'active',1,NULL,51,'2026-03-14T09:27:32.000000Z','2026-03-14T09:27:32.000000Z',1);
INSERT INTO "view_projects" VALUES('alice','524fb391-af12-4995-9c9f-5a5b0d9e3545',NULL,'','','implicit','managed','projects/2026-03-14_17-27-33_524fb391','projects/2026-03-14_17-27-33_524fb391/',1,'active',0,NULL,54,'2026-03-14T09:27:33.000000Z','2026-03-15T09:27:35.000000Z',2);
INSERT INTO "view_projects" VALUES('张三@example.com','3bbfe818-711c-473f-840f-529e4dc8a30b',NULL,'','','implicit','managed','projects/2026-03-15_17-27-55_3bbfe818','projects/2026-03-15_17-27-55_3bbfe818/',0,'active',1,NULL,84,'2026-03-15T09:27:55.000000Z','2026-03-15T09:27:55.000000Z',1);
CREATE TABLE view_versions (uid TEXT NOT NULL, id TEXT NOT NULL, 
        document_id TEXT NOT NULL,
        version INTEGER NOT NULL,
        cause TEXT NOT NULL,
        hash TEXT NOT NULL,
        size INTEGER NOT NULL,
        original_hash TEXT,
        actor TEXT NOT NULL,
        created_at TEXT NOT NULL
    , PRIMARY KEY (uid, id));
INSERT INTO "view_versions" VALUES('alice','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed/1','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed',1,'added','5049659c2e3c4a0a488f231bc3068f48d91f2dc85e85dc21c10a448265604654',45,'70eb7ac1fb7435c9d75b7fedf28d4a3b8ead51cf7f7ebd1c9a8d41fac252747c','alice','2026-03-15T09:27:37.000000Z');
INSERT INTO "view_versions" VALUES('alice','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed/2','63cdf846-e0e2-4b81-95e2-ac84a5aaeeed',2,'replaced','7f430b9b7bb6b4e21578d9ea275c1662488bc413fc5f7ba3c6c10427fae20315',45,'75b51af77f2df6d834fd16c405f308ad61ed547b6445e1261f32b9736818e37c','alice','2026-03-15T09:27:38.000000Z');
INSERT INTO "view_versions" VALUES('alice','4e35dcb2-c003-432a-bbbc-6a0fbdcfb612/1','4e35dcb2-c003-432a-bbbc-6a0fbdcfb612',1,'added','d09efe58b338f5e8e5420375c0a57588c7b464a7feae9e129e6679296379b5b7',19,'d09efe58b338f5e8e5420375c0a57588c7b464a7feae9e129e6679296379b5b7','alice','2026-03-15T09:27:41.000000Z');
INSERT INTO "view_versions" VALUES('alice','0419615b-c6e1-4acc-aaac-e2f46711c616/1','0419615b-c6e1-4acc-aaac-e2f46711c616',1,'added','f0a37cb51a47c4b7031cf08de3e096f4a336012e42af18a7d7aa5633c713e51f',17,'f0a37cb51a47c4b7031cf08de3e096f4a336012e42af18a7d7aa5633c713e51f','alice','2026-03-15T09:27:43.000000Z');
INSERT INTO "view_versions" VALUES('alice','7ed3b79e-8f51-4376-9be7-81639ca2306d/1','7ed3b79e-8f51-4376-9be7-81639ca2306d',1,'added','4bf50cfa239731f748075585adf3d56de18ec27c07b07d7faab81a8c7f4f992a',23,'4bf50cfa239731f748075585adf3d56de18ec27c07b07d7faab81a8c7f4f992a','alice','2026-03-15T09:27:46.000000Z');
INSERT INTO "view_versions" VALUES('alice','7ed3b79e-8f51-4376-9be7-81639ca2306d/2','7ed3b79e-8f51-4376-9be7-81639ca2306d',2,'edited','95a0a3c35c9759b08607445a1749f4900c4bd19aab9f7f6284db5932ee74d171',73,NULL,'alice','2026-03-15T09:27:47.000000Z');
INSERT INTO "view_versions" VALUES('alice','7ed3b79e-8f51-4376-9be7-81639ca2306d/4','7ed3b79e-8f51-4376-9be7-81639ca2306d',4,'set_aside','96e630e883c14d4d4609bfe4677e4217afb4ac07b0450e4f2b3e28fa1b716450',17,NULL,'filesystem','2026-03-15T09:27:49.000000Z');
INSERT INTO "view_versions" VALUES('alice','de5aca89-ccbd-4256-ac36-7314eb03a8fd/1','de5aca89-ccbd-4256-ac36-7314eb03a8fd',1,'added','e5bc7016bb094a2f38beb0149e3b156ddfc38fa1a0111f63455ff8456bbe55da',10,'e5bc7016bb094a2f38beb0149e3b156ddfc38fa1a0111f63455ff8456bbe55da','alice','2026-03-15T09:27:53.000000Z');
CREATE TABLE view_visibility (uid TEXT NOT NULL, id TEXT NOT NULL, workdir_path TEXT NOT NULL, under_projects INTEGER NOT NULL, active INTEGER NOT NULL, PRIMARY KEY (uid, id));
INSERT INTO "view_visibility" VALUES('alice','3ee24357-5512-4eb0-8db8-36b8afeb9077','projects/合同',1,1);
INSERT INTO "view_visibility" VALUES('alice','fcb2e001-97d7-565b-8866-36b794a7db93','drafts',0,0);
CREATE UNIQUE INDEX events_by_subject ON events (subject, uid, version);
CREATE INDEX events_by_user ON events (uid, position);
CREATE INDEX search_blocks_by_document ON search_blocks (uid, document_id, number);
CREATE INDEX search_blocks_by_model ON search_blocks (model, uid, id);
CREATE INDEX by_projects_3f726fc7 ON view_projects (uid, status, position) WHERE selection_status = 'selectable';
CREATE INDEX by_projects_609ee0ce ON view_projects (uid, path_key);
CREATE INDEX by_conversations_f4618af8 ON view_conversations (uid, kind, status, pinned, active_at, active_position);
CREATE INDEX by_conversations_891e9335 ON view_conversations (uid, project_id, kind, status, pinned, active_at, active_position);
CREATE INDEX by_conversations_3a01e209 ON view_conversations (uid, parent_id, status, pinned, active_at, active_position) WHERE parent_id IS NOT NULL;
CREATE UNIQUE INDEX by_conversations_4fbd9c06 ON view_conversations (uid, external_id) WHERE external_id IS NOT NULL;
CREATE INDEX by_history_b8e17926 ON view_history (uid, active_at, active_position) WHERE conversation_id IS NOT NULL;
CREATE INDEX by_visibility_c9639026 ON view_visibility (uid) WHERE under_projects = 1 AND active = 1;
CREATE UNIQUE INDEX by_knowledge_bases_738924fc ON view_knowledge_bases (uid, name) WHERE status = 'active';
CREATE INDEX by_documents_4923c98f ON view_documents (uid, base_id, project_id, status, position);
CREATE INDEX by_documents_393b43f9 ON view_documents (uid, filename_key);
CREATE INDEX by_versions_dc18254e ON view_versions (uid, document_id, version);
COMMIT;
