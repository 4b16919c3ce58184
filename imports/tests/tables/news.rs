//! News, goals and pictures.

use manifests::Digest;

use super::*;

#[test]
fn news_is_read_under_the_headings_that_people_give_it() {
    let hash = Digest::of("a picture");
    let file = format!(
        "Headline,Text,Image,URL,Button text,Priority\n\
         Servers are back,Thanks for waiting.,{hash},https://studio.example/status,Read more,5\n"
    );
    let news = &whole(&import(file, &json!({ "kind": "news" })))[0];
    let expected = json!({
        "body": "Thanks for waiting.", "picture": hash, "link": "https://studio.example/status",
        "linkLabel": "Read more", "priority": 5,
    });
    assert_eq!((&news["name"], &news["spec"]), (&json!("Servers are back"), &expected));
}

#[test]
fn a_picture_is_a_hash_and_a_file_or_an_address_is_told_what_to_do() {
    let hash = Digest::of("a picture");
    let items = |cell: &str| {
        import(format!("Name,Type,Picture\nHat,cosmetic,{cell}\n"), &json!({ "kind": "item" }))
    };
    let copied = format!("https://almanac.example/v1/games/orbit/artwork/{hash}");
    for cell in [hash.to_string(), copied] {
        assert_eq!(whole(&items(&cell))[0]["spec"]["picture"], json!(hash));
    }
    for cell in ["hat.png", "https://cdn.example/hat.png"] {
        let refused = items(cell).rejected;
        assert!(refused[0].message.contains("choose the picture in the form"), "{refused:?}");
    }
}

#[test]
fn a_goal_has_numbered_columns_for_its_milestones() {
    let file = "Goal,Start,Duration,Metric,Milestone 1,Milestone 1 threshold,Milestone 1 rewards,Milestone 2,Target 2,Reward 2\n\
                Hold the line,2027-03-01 10:00,7 days,waves,Halfway,500,Top Hat,Held,1000,2 Top Hat\n";
    let goals = try_onto(&[item("hat", "Top Hat")], file, &json!({ "kind": "goal" })).unwrap();
    let expected = json!([
        { "name": "Halfway", "threshold": 500, "rewards": [{ "item": "hat" }] },
        { "name": "Held", "threshold": 1000, "rewards": [{ "item": "hat", "quantity": 2 }] },
    ]);
    assert_eq!(whole(&goals)[0]["spec"]["milestones"], expected);
}
