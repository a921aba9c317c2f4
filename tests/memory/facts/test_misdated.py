import pytest

pytestmark = pytest.mark.models


async def homes(bank):
    return [fact.text for fact in await bank.memories("ana")]


@pytest.mark.parametrize("misdated", ["I live in Oslo", "I live in Turin"])
async def test_a_turn_dated_in_the_future_pins_no_fact(bank, clock, misdated):
    await bank.remember("ana", "I live in Turin", wait=True)
    await bank.remember("ana", misdated, at="2062-03-10T12:00", wait=True)
    clock.advance(minutes=1)
    await bank.remember("ana", "I live in Leeds", wait=True)
    assert await homes(bank) == ["I live in Leeds"]
    assert "Leeds" in (await bank.ask("ana", "Where do I live?")).answer


async def test_what_a_misdated_turn_replaced_can_be_said_again(bank, clock):
    await bank.remember("ana", "I live in Turin", wait=True)
    await bank.remember("ana", "I live in Oslo", at="2062-03-10T12:00", wait=True)
    await bank.remember("ana", "I live in Turin", wait=True)
    (current,) = await bank.memories("ana")
    history = [version.text for version in await bank.history("ana", current.id)]
    assert history == ["I live in Turin", "I live in Oslo", "I live in Turin"]


async def test_what_is_said_after_the_clock_steps_back_wins(bank, clock):
    await bank.remember("ana", "I live in Turin", wait=True)
    clock.advance(hours=-1)
    await bank.remember("ana", "I live in Leeds", wait=True)
    clock.advance(days=1)
    assert await homes(bank) == ["I live in Leeds"]
    answer = (await bank.ask("ana", "Where do I live?")).answer
    assert "Leeds" in answer


async def test_turns_that_are_all_dated_ahead_keep_their_own_order(bank):
    await bank.remember("ana", "I live in Leeds", at="2062-06-01T12:00", wait=True)
    await bank.remember("ana", "I live in Oslo", at="2062-01-01T12:00", wait=True)
    assert await homes(bank) == ["I live in Leeds"]
