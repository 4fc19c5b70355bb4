from proofs.ledger.command import main

main()
