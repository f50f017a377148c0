"""Builds the parts and wires them together. Nothing else does."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial

from agent import small_model
from agent.context import Options
from agent.graph import build_graph
from agent.llm import embedded
from agent.llm.client import Models
from agent.llm.hosted import Hosted
from agent.sources.fetching import Fetcher
from agent.sources.search import Searxng, Tavily, WebSearch
from bots.commands.registry import abilities, buttons_for
from bots.inbox.access import Access
from bots.platform import Platform
from bots.publishing.configured import allowed_channels, destinations
from bots.settings import Settings
from bots.threads.drafts_ahead import DraftsAhead
from bots.threads.limits import Limits, Price, Prices
from bots.threads.services import Services
from bots.turns.dispatcher import Dispatcher
from bots.turns.scheduling import LocalScheduler, Scheduler, Work
from memory.sqlite import open_sqlite
from memory.storage import Storage

HOSTED_CONTEXT_TOKENS = 32_000


@asynccontextmanager
async def open_dispatcher(
    settings: Settings,
    platforms: Sequence[Platform],
    *,
    unattended: bool = False,
    only_thread: str | None = None,
    listening: bool = True,
) -> AsyncIterator[Dispatcher]:
    """A dispatcher that is at work, and listening on each platform unless told not to."""
    if settings.is_small_model:
        settings = _with_small_defaults(settings)
    async with AsyncExitStack() as stack:
        storage = await stack.enter_async_context(open_storage(settings))
        for platform in platforms:
            stack.push_async_callback(platform.close)
            await platform.open()
        drafts_ahead = settings.copydesk_draft_ahead
        sites = destinations(settings)
        services = Services(
            storage=storage,
            graph=build_graph(storage.checkpoints),
            models=await stack.enter_async_context(open_models(settings)),
            platforms={platform.name: platform for platform in platforms},
            fetcher=Fetcher(settings.copydesk_fetch_allowed_hosts),
            web=_web_search(settings),
            options=Options(
                pass_score=settings.copydesk_pass_score,
                max_revisions=settings.copydesk_max_revisions,
                words_per_call=settings.copydesk_words_per_call,
                drafting=settings.copydesk_drafting,
                unattended=unattended,
            ),
            access=_access(settings),
            limits=_limits(settings),
            prices=_prices(settings),
            destinations=sites,
            publishers={name: Access(channels=allowed_channels(settings, name)) for name in sites},
            buttons_for=buttons_for,
            abilities=abilities(),
            ahead=DraftsAhead(
                enabled=not settings.is_embedded if drafts_ahead is None else drafts_ahead
            ),
        )
        scheduler = await stack.enter_async_context(_scheduler(settings, services, only_thread))
        dispatcher = Dispatcher(services, only_thread=only_thread, scheduler=scheduler)
        stack.push_async_callback(dispatcher.close)
        await dispatcher.start()
        for platform in platforms if listening else ():
            await platform.listen(dispatcher)
        yield dispatcher


def open_storage(
    settings: Settings, *, read_only: bool = False
) -> AbstractAsyncContextManager[Storage]:
    """The data, to work in; or read-only, beside a bot that may be running."""
    if settings.database_url:
        from memory.postgres.storage import open_postgres  # an optional extra

        return open_postgres(settings.database_url, read_only=read_only)
    return open_sqlite(settings.copydesk_data_dir, read_only=read_only)


@asynccontextmanager
async def open_models(settings: Settings) -> AsyncIterator[Models]:
    """The configured server's models or, without one, the embedded model."""
    models = small_model.SmallModels if settings.is_small_model else Models
    async with AsyncExitStack() as stack:
        if settings.is_embedded:
            tokens = settings.copydesk_context_tokens or embedded.CONTEXT_TOKENS
            local = embedded.Embedded(settings.copydesk_model or embedded.default_model(), tokens)
            stack.push_async_callback(local.close)
            await local.load()
            yield models(
                local,
                context_tokens=tokens,
                concurrency=1,
                log_prompts=settings.copydesk_log_prompts,
            )
            return
        hosted = Hosted(
            model=settings.copydesk_model or "",
            fast_model=settings.copydesk_fast_model,
            api_key=settings.openai_api_key.get_secret_value() if settings.openai_api_key else None,
            base_url=str(settings.openai_base_url) if settings.openai_base_url else None,
            silence=settings.copydesk_silence_seconds,
            effort=settings.copydesk_reasoning_effort,
            fast_effort=settings.copydesk_fast_reasoning_effort,
        )
        stack.push_async_callback(hosted.close)
        yield models(
            hosted,
            context_tokens=settings.copydesk_context_tokens or HOSTED_CONTEXT_TOKENS,
            context_is_a_guess=not settings.copydesk_context_tokens,
            concurrency=settings.copydesk_model_concurrency,
            log_prompts=settings.copydesk_log_prompts,
        )


def chat_platforms(settings: Settings) -> list[Platform]:
    """An adapter for each platform whose tokens are set."""
    platforms: list[Platform] = []
    if settings.slack_bot_token and settings.slack_app_token:
        from bots.slack.adapter import Slack

        url = str(settings.slack_api_url) if settings.slack_api_url else None
        bot_token = settings.slack_bot_token.get_secret_value()
        app_token = settings.slack_app_token.get_secret_value()
        platforms.append(Slack(bot_token, app_token, url))
    if settings.discord_token:
        from bots.discord.adapter import Discord

        platforms.append(Discord(settings.discord_token.get_secret_value()))
    return platforms


@asynccontextmanager
async def _scheduler(
    settings: Settings, services: Services, only_thread: str | None
) -> AsyncIterator[Callable[[Work], Scheduler]]:
    if not settings.database_url:
        yield LocalScheduler
        return
    from bots.turns.distributed import DistributedScheduler
    from memory.postgres.connections import sole_conversation
    from memory.postgres.jobs import open_jobs

    url, at_once = settings.database_url, settings.copydesk_turns_at_once
    claim = sole_conversation(url, only_thread) if only_thread else nullcontext()
    async with claim, open_jobs(url) as jobs:
        yield partial(
            DistributedScheduler,
            jobs=jobs,
            services=services,
            at_once=at_once,
            only_thread=only_thread,
        )


def _with_small_defaults(settings: Settings) -> Settings:
    defaults = {
        "copydesk_max_revisions": small_model.REVISIONS,
        "copydesk_words_per_call": small_model.WORDS_PER_CALL,
    }
    unset = defaults.keys() - settings.model_fields_set
    return settings.model_copy(update={name: defaults[name] for name in unset})


def _web_search(settings: Settings) -> WebSearch | None:
    if settings.tavily_api_key:
        key = settings.tavily_api_key.get_secret_value()
        return Tavily(key, str(settings.tavily_url)) if settings.tavily_url else Tavily(key)
    return Searxng(str(settings.searxng_url)) if settings.searxng_url else None


def _access(settings: Settings) -> Access:
    return Access(
        workspaces=settings.copydesk_allowed_workspaces,
        channels=settings.copydesk_allowed_channels,
        people=settings.copydesk_allowed_people,
        roles=settings.copydesk_allowed_roles,
        admins=settings.copydesk_admins,
        outsiders=settings.copydesk_allow_outsiders,
        bots=settings.copydesk_allow_bots,
    )


def _limits(settings: Settings) -> Limits:
    return Limits(
        request_characters=settings.copydesk_max_request_characters,
        running_articles=settings.copydesk_max_running_articles,
        article_tokens=settings.copydesk_max_article_tokens,
        daily_tokens=settings.copydesk_max_daily_tokens,
        turn_seconds=60 * settings.copydesk_max_turn_minutes,
    )


def _prices(settings: Settings) -> Prices | None:
    writer = _price(settings.copydesk_input_price, settings.copydesk_output_price)
    fast = _price(settings.copydesk_fast_input_price, settings.copydesk_fast_output_price)
    if writer is None:
        return None
    return Prices(writer, fast if fast and settings.copydesk_fast_model else writer)


def _price(of_input: float | None, of_output: float | None) -> Price | None:
    return None if of_input is None or of_output is None else Price(of_input, of_output)
