<xml>
  <ToUserName><![CDATA[gh_0123456789ab]]></ToUserName>
  <FromUserName><![CDATA[oZhang_3-abcdefghijklmnopqrs]]></FromUserName>
  <CreateTime>1798200000</CreateTime>
  <MsgType><![CDATA[text]]></MsgType>
  <Content><![CDATA[/Human 键盘坏了]]></Content>
  <MsgId>24681357902468135</MsgId>
</xml>
