from dermwave_bench.experiments.faithfulness import falls


def test_taking_away_what_the_map_points_at_lowers_the_score_more_than_other_patches(model, unseen_photos):
    fallen = falls(model, sorted((unseen_photos / "melanoma").iterdir()), 20)
    pointed_at, at_random = fallen[:, 0], fallen[:, 1]
    assert len(fallen) == 20
    assert (pointed_at.mean(axis=0) > at_random.mean(axis=0).clip(0)).all()
    assert (pointed_at > at_random).mean() > 2 / 3
