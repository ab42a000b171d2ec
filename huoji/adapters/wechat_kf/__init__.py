"""WeChat Customer Service (微信客服), which a company runs through WeCom."""
