kind: event
id: gala
name: &n Gala
schedule: { type: yearly, zone: UTC, first: 12-01, last: 02-29 }
params: [*n, 1.5, "x"]
