<xml>
  <ToUserName><![CDATA[gh_0123456789ab]]></ToUserName>
  <FromUserName><![CDATA[oZhang_3-abcdefghijklmnopqrs]]></FromUserName>
  <CreateTime>1798200000</CreateTime>
  <MsgType><![CDATA[event]]></MsgType>
  <Event><![CDATA[CLICK]]></Event>
  <EventKey><![CDATA[运费怎么算]]></EventKey>
</xml>
