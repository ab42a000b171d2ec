"""The customer messages of a WeChat Mini Program (小程序客服消息)."""
