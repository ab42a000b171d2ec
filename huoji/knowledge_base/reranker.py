"""A second opinion on the order of the hits, from a /rerank endpoint such as Jina's or SiliconFlow's."""

from urllib.parse import urlsplit

from pydantic import BaseModel

from huoji.knowledge_base.endpoint import Endpoint, EndpointFailed
from huoji.knowledge_base.findings import Hit
from huoji.text.masking import mask


class _Result(BaseModel):
    index: int
    relevance_score: float


class _Results(BaseModel):
    results: list[_Result]


def rerank_endpoint(base_url: str, api_key: str | None, timeout: float) -> Endpoint:
    """DashScope's is /compatible-api/v1/reranks, whichever of its addresses is given."""
    url = urlsplit(base_url.rstrip("/"))
    on_dashscope = (url.hostname or "").endswith(".aliyuncs.com")
    if on_dashscope or url.path.startswith(("/compatible-mode", "/compatible-api")):
        return Endpoint(f"{url.scheme}://{url.netloc}/compatible-api/v1", "/reranks", api_key, timeout)
    return Endpoint(base_url, "/reranks" if url.path.endswith("/reranks") else "/rerank", api_key, timeout)


class Reranker:
    def __init__(self, base_url: str, model: str, api_key: str | None = None, timeout: float = 3) -> None:
        self._model = model
        self._endpoint = rerank_endpoint(base_url, api_key, timeout)

    async def reorder(self, question: str, hits: list[Hit]) -> list[Hit]:
        """The order stays as it is if the endpoint fails."""
        texts = ["\n".join((*hit.headings, hit.text)) for hit in hits]
        body = {"model": self._model, "query": mask(question), "documents": texts, "top_n": len(texts)}
        try:
            answer = await self._endpoint.post(body, _Results)
        except EndpointFailed:
            return hits
        relevance = {result.index: result.relevance_score for result in answer.results}
        return [hits[n] for n in sorted(range(len(hits)), key=lambda n: -relevance.get(n, float("-inf")))]

    async def close(self) -> None:
        await self._endpoint.close()
