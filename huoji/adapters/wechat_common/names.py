"""What a channel's variables are called, so that an error can say which one to change."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SettingNames:
    """By default an Official Account's."""

    app_id: str = "WECHAT_APP_ID"
    secret: str = "WECHAT_APP_SECRET"
    token: str = "WECHAT_TOKEN"
    aes_key: str = "WECHAT_AES_KEY"
    api_url: str = "WECHAT_API_URL"

    @property
    def plain_mode_warning(self) -> str:
        return (
            "In plain mode, whoever sees a WeChat callback's URL can briefly pose as any customer. "
            f"Put the account in safe mode and set {self.aes_key}."
        )


OFFICIAL_ACCOUNT = SettingNames()
